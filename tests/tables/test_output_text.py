import string

import pandas as pd

from fm_lab.i18n import get_entry
from fm_lab.tables import Note, format_csv


def test_csv_escapes_spreadsheet_formulas():
    frame = pd.DataFrame({"=A1": ["=1+1", "@x", "-2+3", "-2.5", "<b>x</b>", 'a,"b"'], "n": [-1.5] * 6})
    first_cells = [line.removesuffix(",-1.5") for line in format_csv(frame).splitlines()]
    assert first_cells == ["'=A1,n", "'=1+1", "'@x", "'-2+3", "-2.5", "<b>x</b>", '"a,""b"""']


def test_note_is_one_line_with_user_text_escaped():
    note = Note("no_such_class", file="f", column="a\nb", value="*{x}*")
    assert (
        note.say("zh", lambda text: text.replace("*", r"\*")) == "f：目标列“a\\nb”中没有“\\*{x}\\*”这个值。"
    )


def test_both_languages_have_the_same_codes_and_placeholders():
    def get_placeholders(language):
        parse = string.Formatter().parse
        return {
            code: {part[1] for part in parse(text)} - {None}
            for name in ("files", "columns", "fitting")
            for code, text in get_entry(language, name).items()
        }

    assert get_placeholders("en") == get_placeholders("zh")
