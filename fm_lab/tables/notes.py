"""Messages about an input file: a stable code and its arguments, rendered in any language."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fm_lab.i18n import get_entry, translate

MAX_QUOTED_LENGTH = 200
# The TOML file in `text/*/` that defines each note code.
NOTE_FILES = {code: name for name in ("files", "columns", "fitting") for code in get_entry("en", name)}


@dataclass(init=False)
class Note:
    """A message code and its format arguments, independent of the language."""

    code: str
    values: dict[str, object]

    def __init__(self, code: str, /, **values: object) -> None:
        self.code = code
        self.values = values

    def say(self, language: str = "en", escape: Callable[[str], str] = str) -> str:
        """Return the message on one line.

        Parameters
        ----------
        language : the name of a directory in `fm_lab/text/`
        escape : applied to each string argument of the message
        """
        values = {
            key: escape(format_single_line(value)) if isinstance(value, str) else value
            for key, value in self.values.items()
        }
        values |= {
            key: value.say(language, escape) for key, value in values.items() if isinstance(value, Note)
        }
        return translate(language, f"{NOTE_FILES[self.code]}.{self.code}", **values)


class BadInput(ValueError):
    """An unusable file or option. `note` names the file, the location and the cause."""

    def __init__(self, code: str, /, **values: object) -> None:
        self.note = Note(code, **values)
        super().__init__(self.note.say())

    def __reduce__(self) -> tuple[Callable[[], BadInput], tuple[()]]:
        """Support pickling, by which a worker process returns its exception."""
        return partial(BadInput, self.note.code, **self.note.values), ()


def format_single_line(text: str) -> str:
    """Return `text` truncated in the middle, with line breaks and control characters escaped."""
    if len(text) > MAX_QUOTED_LENGTH:
        text = f"{text[: MAX_QUOTED_LENGTH // 2]}…{text[-MAX_QUOTED_LENGTH // 2 :]}"
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
