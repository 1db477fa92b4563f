"""The settings that every page has."""

from fm_lab.i18n import LANGUAGES
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NameListSetting, NumberSetting, TextSetting

# These two follow the user from page to page.
LANGUAGE = ChoiceSetting("common", "lang", "", ("", *LANGUAGES))  # "" selects the browser's language
PRESENT = FlagSetting("common", "present", False)

# These are reset by navigation.
ONLY = NameListSetting("visit", "only", (), text="common")  # if any, the codes of the only controls to show
OPEN = NameListSetting("visit", "open", (), text="common")  # the open topics of "Go deeper", or "all"
GUESS = NumberSetting("visit", "_guess", -1, -1, 9)  # the option chosen for the prediction question
TERM = TextSetting("visit", "_term", "")  # the glossary entry that is open, or "all"
SHARE_URL = TextSetting("visit", "_share", "")  # the page's URL, while the share dialog is open
