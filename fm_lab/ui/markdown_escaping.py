"""Escaping of users' text for Streamlit's elements, whose labels and messages are Markdown."""

import re


def escape_markdown(value: object) -> str:
    """Return `value` on one line, escaped so that Streamlit displays it literally."""
    # The word joiner is invisible, and keeps Streamlit from detecting :directives:, arrows and URLs.
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\\{mark[0]}\u2060", " ".join(str(value).splitlines()))
