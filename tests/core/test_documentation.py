import doctest
import re
from pathlib import Path

DOCUMENT_PATH = Path(__file__).parents[2] / "docs" / "fm_core.md"


def test_documented_examples_produce_their_output():
    text = re.sub(r"^```.*$", "", DOCUMENT_PATH.read_text(encoding="utf-8"), flags=re.MULTILINE)
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, DOCUMENT_PATH.name, str(DOCUMENT_PATH), 0)
    )
    assert (result.failed, result.attempted) == (0, text.count(">>> "))
