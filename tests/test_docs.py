"""The links in the docs resolve, and the lesson plans' durations are consistent."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from apps import get_document, open_page
from scenes import parse_settings

ROOT = Path(__file__).parents[1]
DOCS = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
LINKS = {(doc, target) for doc in DOCS for target in re.findall(r"\]\(([^)\s]+)\)", doc.read_text("utf-8"))}


@pytest.mark.parametrize("url", sorted({url for _, url in LINKS if url.startswith("http://localhost")}))
def test_a_link_into_the_app_opens_in_the_state_that_it_names(url):
    name, query = urlsplit(url).path.strip("/") or "start", dict(parse_qsl(urlsplit(url).query))
    codes = parse_settings(name, **query).page.settings.keys()  # fails on an invalid value
    assert query.keys() | set(query.get("only", "lang").split(".")) <= codes
    document = get_document(open_page(name, **query))
    if "open" in query:
        assert document.select(f'[data-topic="{query["open"]}"][aria-expanded="true"]')


def test_links_between_files_are_not_broken():
    local = [(doc, target.partition("#")[0]) for doc, target in LINKS if ":" not in target]
    assert [(doc.name, target) for doc, target in local if not (doc.parent / target).exists()] == []


@pytest.mark.parametrize("guide", ["teaching.md", "teaching.zh.md"])
def test_lesson_plan_durations_sum_to_the_stated_total(guide):
    text = (ROOT / "docs" / guide).read_text("utf-8")
    plans = re.findall(r"^## [^\n]*?(\d+) (?:minutes|分钟)\n(.*?)(?=^## )", text, re.M | re.S)
    step_minutes = [list(map(int, re.findall(r"^\| (\d+) \|", rows, re.M))) for _, rows in plans]
    assert [int(total) for total, _ in plans] == list(map(sum, step_minutes)) == [45, 90, 90, 90]
    assert max(map(len, step_minutes)) <= 8
