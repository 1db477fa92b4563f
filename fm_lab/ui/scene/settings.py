"""Setting types. A setting is a query parameter with a code, a default and a set of valid values.

Codes are part of users' links: never rename one, reuse one or narrow its range. A code that starts with an
underscore is transient: the browser sends it with scene requests, but does not put it in the address.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from fm_lab.plotting.figure import format_number
from fm_lab.ui.number_parsing import NumberInputError, parse_number

MAX_TEXT_LENGTH = 400


class InvalidSettingError(ValueError):
    """`code` is the key of the message under `common.invalid`, and `values` fills its placeholders."""

    def __init__(self, code: str = "value", **values: object) -> None:
        super().__init__(code)
        self.code, self.values = code, values


@lru_cache(maxsize=4096)  # each request repeats the numbers of the previous one
def parse_bounded_number(text: str, minimum: float, maximum: float) -> float:
    """Parse a number as students type it, such as `0,5`, `1/2` or `−3`."""
    try:
        value = parse_number(text).value
    except NumberInputError as error:
        raise InvalidSettingError("comma" if error.code == "comma" else "number") from None
    if not minimum <= value <= maximum:
        raise InvalidSettingError("range", minimum=format_number(minimum), maximum=format_number(maximum))
    return value


@dataclass(frozen=True, eq=False)
class Setting[T]:
    """`group` is the page, or the shared group, that declares the setting."""

    group: str
    code: str
    default: T
    text: str = field(default="", kw_only=True)  # the text file that has its label; by default, the group's
    control_code: str = field(default="", kw_only=True)  # its name in `only`, if it shares another's control

    def parse(self, text: str) -> T:
        """Return the value of a query parameter. Raises InvalidSettingError."""
        raise NotImplementedError

    def serialize(self, value: T) -> str:
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    @property
    def text_key(self) -> str:
        """The key of the table that holds its `label`, `help` and `options`."""
        return f"{self.text or self.group}.settings.{self.code}"


@dataclass(frozen=True, eq=False)
class NumberSetting[N: (int, float)](Setting[N]):
    """From `minimum` to `maximum` in equal steps. It is an integer if the default is."""

    minimum: N
    maximum: N
    step: float = 1

    def parse(self, text: str) -> N:
        value = parse_bounded_number(text, self.minimum, self.maximum)
        step_count = (value - self.minimum) / self.step
        if not math.isclose(step_count, round(step_count), rel_tol=0, abs_tol=1e-6):
            raise InvalidSettingError("step", step=format_number(self.step))
        return type(self.default)(value + 0.0)  # adding 0.0 turns −0 into 0


@dataclass(frozen=True, eq=False)
class ChoiceSetting[T](Setting[T]):
    """One of `options`: names, or the numbers of a slider with uneven steps."""

    options: Sequence[T]

    def parse(self, text: str) -> T:
        for option in self.options:
            if self.serialize(option) == text:
                return option
        raise InvalidSettingError


@dataclass(frozen=True, eq=False)
class FlagSetting(Setting[bool]):
    def parse(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise InvalidSettingError
        return text == "1"

    def serialize(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True, eq=False)
class TextSetting(Setting[str]):
    """Non-empty text, stored in the form that `normalize` returns."""

    normalize: Callable[[str], str] = str.strip

    def parse(self, text: str) -> str:
        if len(text) > MAX_TEXT_LENGTH or not (value := self.normalize(text)):
            raise InvalidSettingError("text", maximum=MAX_TEXT_LENGTH)
        return value


@dataclass(frozen=True, eq=False)
class NameListSetting(Setting[tuple[str, ...]]):
    """Distinct names joined by dots. Any name is valid, unless `options` lists them."""

    options: Sequence[str] | None = None

    def parse(self, text: str) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(text.split("."))) if text else ()
        if len(text) > MAX_TEXT_LENGTH or (self.options is not None and not set(names) <= set(self.options)):
            raise InvalidSettingError
        return names

    def serialize(self, value: tuple[str, ...]) -> str:
        return ".".join(value)


@dataclass(frozen=True, eq=False)
class NumberListSetting(Setting[tuple[float, ...]]):
    """As many numbers as the default has, each within ±`limit`, joined by underscores.

    A link may omit a tail that equals the default's. The parameter `CODE.INDEX` overrides one element.
    """

    limit: float
    decimals: int = 4

    def parse(self, text: str) -> tuple[float, ...]:
        parts = text.split("_", len(self.default) - 1)
        return (*map(self.parse_element, parts), *self.default[len(parts) :])

    def parse_element(self, text: str) -> float:
        return self.round_values([parse_bounded_number(text, -self.limit, self.limit)])[0]

    def serialize(self, value: tuple[float, ...]) -> str:
        changed_indices = [index for index, number in enumerate(value) if number != self.default[index]]
        return "_".join(f"{number:.12g}" for number in value[: max(changed_indices, default=0) + 1])

    def round_values(self, numbers: Sequence[float]) -> tuple[float, ...]:
        return tuple(round(float(number), self.decimals) + 0.0 for number in numbers)
