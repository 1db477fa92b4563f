"""`FormulaError`, its messages, and the limits that bound the cost of an untrusted formula."""

MAX_LENGTH = 600  # characters
MAX_BRACKET_DEPTH = 12  # nested brackets
MAX_DEPTH = 30  # nested operations
MAX_SUM_DEPTH = 5  # nested summation indices
MAX_EXPONENT = 100  # absolute value of an exponent
MAX_INDEX = 1_000_000  # absolute value of an integer in an index or a range
MAX_WORK = 3_000_000  # array elements computed in one call

# The codes and their arguments are stable: the app translates each message.
MESSAGES = {
    "empty": "The formula is empty.",
    "too_long": "The formula is longer than {limit} characters.",
    "too_deep": "The formula is nested more than {limit} levels deep.",
    "character": "The character {text} cannot be used in a formula.",
    "bracket": "The bracket {text} has no partner.",
    "missing_operator": "An operator is missing after {text}. Write a product with *, as in 2 * x[i].",
    "equals": "Write only the right-hand side, without =.",
    "syntax": "The formula cannot be read from here on. Is an operator or a number missing?",
    "attribute": "A dot, as in .{name}, cannot be used. Write functions bare, as in exp(y).",
    "unknown_function": "{name} is not a function. The functions are {known}; a product needs a *.",
    "arguments": "{name} takes {count} argument(s).",
    "unsupported": "{text} cannot be used in a formula.",
    "sum_form": "Write a sum as sum(x[i] for i in range(n)), with an optional test such as if j != i.",
    "index_form": "An index is a whole number, a letter, or their sum or difference, as in x[i + 1].",
    "unknown_name": "{name} is not known here. The names are: {known}.",
    "unbound_index": "The index {name} has no value. Does it lack a sum, as in for {name} in range(n)?",
    "not_whole": "{name} is used as an index or in a range, so it must be a whole number.",
    "index_count": "{name} takes {count} index(es).",
    "out_of_range": "{name} has no entry {index}: its {size} entries are counted from 0.",
    "shape": "{text} cannot be applied to these shapes: {shapes}.",
    "bad_value": "{name} must be a number, a vector or a matrix.",
    "huge_number": "The number {text} is too large.",
    "huge_power": "This power is too large. An exponent may be at most {limit}, and the result finite.",
    "too_much_work": "This needs more than {limit} operations. Is a range too large?",
}


class FormulaError(ValueError):
    """A formula cannot be parsed or evaluated.

    Attributes
    ----------
    code : a key of `MESSAGES`
    position : the 0-based offset of the error in the original text
    arguments : the format arguments of the message
    """

    def __init__(self, code: str, position: int = 0, **arguments: str | int) -> None:
        super().__init__(code, position)
        self.code = code
        self.position = position
        self.arguments = arguments

    def __str__(self) -> str:
        return f"{MESSAGES[self.code].format(**self.arguments)} (at character {self.position + 1})"
