"""Parses one number as a student types it: −2.5, ３。５, 7/2, 1½, 0,25 or ŷ ≈ 1.31."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

MAX_INPUT_LENGTH = 60
_ASCII_PUNCTUATION = str.maketrans(
    {**dict.fromkeys("−–—‐负", "-"), **dict.fromkeys("⁄÷", "/"), "。": ".", "、": ","}
)
_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<integer_part>[0-9]+) (?=[0-9]+/[0-9]+$))?"
    rf"(?P<numerator>{_DECIMAL})(?: ?/ ?(?P<denominator>-?{_DECIMAL}))?"
)


class NumberInputError(ValueError):
    """The input is not one finite number. `code` is "comma" if its comma is ambiguous."""

    def __init__(self, code: Literal["empty", "comma", "other"]) -> None:
        super().__init__(f"cannot parse the input as a number (code {code!r})")
        self.code = code


@dataclass(frozen=True)
class ParsedNumber:
    """`resolution` is the unit of the last digit: 0.01 for 1.25, and 0 for a fraction, which is exact."""

    value: float
    resolution: float

    def is_rounding_of(self, expected: float) -> bool:
        return abs(self.value - expected) <= self.resolution / 2 + 1e-9

    def is_close(self, expected: float, tolerance: float) -> bool:
        """Return whether this is within `tolerance`, or a rounding to three or more significant digits."""
        is_within_tolerance = abs(self.value - expected) <= tolerance + 1e-9
        has_three_digits = abs(self.value) >= 100 * self.resolution
        return is_within_tolerance or (has_three_digits and self.is_rounding_of(expected))


def parse_number(text: str) -> ParsedNumber:
    """Parse a decimal, a fraction or a mixed number, ignoring any text up to the last = or ≈.

    Raises
    ------
    NumberInputError
        If `text` is empty, ambiguous, longer than `MAX_INPUT_LENGTH`, or not one finite number.
    """
    if len(text) > MAX_INPUT_LENGTH:
        raise NumberInputError("other")
    normalized = " ".join("".join(map(_normalize_character, text)).translate(_ASCII_PUNCTUATION).split())
    normalized = re.split("[=≈]", normalized)[-1].strip().removesuffix(".")
    if not normalized:
        raise NumberInputError("empty")
    if normalized.startswith("(") and normalized.endswith(")"):
        normalized = normalized[1:-1].strip()
    if re.fullmatch("[-+]? ?[1-9][0-9]{0,2},[0-9]{3}", normalized):
        raise NumberInputError("comma")  # 1,250 is 1250 or 1.25, depending on the locale
    match = _NUMBER.fullmatch(normalized.replace(",", "."))
    if not match or not (denominator := float(match["denominator"] or 1)):
        raise NumberInputError("other")
    value = float(match["integer_part"] or 0) + float(match["numerator"]) / denominator
    if not math.isfinite(value):
        raise NumberInputError("other")
    mantissa, _, exponent = match["numerator"].lower().partition("e")
    decimal_count = len(mantissa.partition(".")[2])
    resolution = 0 if match["denominator"] else 10.0 ** (int(exponent or 0) - decimal_count)
    return ParsedNumber(-value if match["sign"] == "-" else value, resolution)


def _normalize_character(character: str) -> str:
    """Return the NFKC form of a wide, small or fraction character. 1½ must not become 11/2, nor 2² 22."""
    tag = unicodedata.decomposition(character).partition(" ")[0]
    normalized = unicodedata.normalize("NFKC", character)
    if tag == "<fraction>":
        return f" {normalized}"
    return normalized if tag in ("<wide>", "<small>") else character
