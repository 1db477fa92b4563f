"""The node types of the expression tree, and the variable names that have a predefined meaning."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

SIZE_NAMES = ("n", "k", "m")
VARIABLE_SHAPES = {"x": ("n",), "w": ("n",), "s": ("k",), "v": ("n", "k"), "V": ("n", "k"), "X": ("m", "n")}
SYNONYMS = (
    ("V", "v"),
    ("w0", "w_0"),
    ("score", "y_hat", "yhat"),
    ("multiplier", "g"),
    ("learning_rate", "eta", "lr"),
)


def resolve_synonym(name: str, known_names: Iterable[str]) -> str | None:
    """Return `name` if it is in `known_names`, or else a synonym of it that is, or else None."""
    spellings = next((group for group in SYNONYMS if name in group), ())
    return next((spelling for spelling in (name, *spellings) if spelling in known_names), None)


@dataclass(frozen=True)
class IndexExpression:
    """An integer offset plus (sign, name) pairs, such as i + 1 or n - 1 - j."""

    offset: int
    variables: tuple[tuple[int, str], ...] = ()
    position: int = field(default=0, compare=False)


@dataclass(frozen=True)
class SumLoop:
    """`for index in range(start, stop)`, with its `if` conditions as (left, operator, right)."""

    index: str
    start: IndexExpression
    stop: IndexExpression
    conditions: tuple[tuple[IndexExpression, str, IndexExpression], ...] = ()
    color: str = field(default="", compare=False)

    @property
    def condition_indices(self) -> list[IndexExpression]:
        return [side for left, _, right in self.conditions for side in (left, right)]


@dataclass(frozen=True)
class Node:
    """An expression. Equality is structural: it ignores `position` (in the source text) and `color`."""

    children: tuple[Node, ...] = field(default=(), kw_only=True)
    position: int = field(default=0, compare=False, kw_only=True)
    color: str = field(default="", compare=False, kw_only=True)

    @cached_property
    def is_constant(self) -> bool:
        """Whether the expression has no variable and no sum."""
        return not isinstance(self, NameNode | SumNode) and all(child.is_constant for child in self.children)

    def iterate_nodes(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.iterate_nodes()

    def map_children(self, transform: Callable[[Node], Node]) -> Node:
        return replace(self, children=tuple(transform(child) for child in self.children))


@dataclass(frozen=True)
class NumberNode(Node):
    value: float


@dataclass(frozen=True)
class NameNode(Node):
    """A variable with optional subscripts: x, x[i] or v[i, f]."""

    name: str
    indices: tuple[IndexExpression, ...] = ()


@dataclass(frozen=True)
class AddNode(Node):
    """A sum of terms, with one sign for each child. A negation has one child and the sign -1."""

    signs: tuple[int, ...]


@dataclass(frozen=True)
class MultiplyNode(Node):
    """A product of two or more children."""


@dataclass(frozen=True)
class CallNode(Node):
    """A call of a function, or of one of the operators /, ** and @."""

    function: str


@dataclass(frozen=True)
class SumNode(Node):
    """The only child, summed over one index. A double sum is two nested nodes."""

    loop: SumLoop


@dataclass(frozen=True)
class LatexNode(Node):
    """Rendered LaTeX, such as a matrix or an ellipsis. The parser never creates one."""

    latex: str


def split_nested_sums(node: Node) -> tuple[list[SumLoop], Node]:
    """Return the loops of Σ Σ … term, outermost first, and the term."""
    loops = []
    while isinstance(node, SumNode):
        loops.append(node.loop)
        node = node.children[0]
    return loops, node


def find_free_names(node: Node, bound_names: frozenset[str] = frozenset()) -> Iterator[tuple[str, int, bool]]:
    """Yield (name, position, is_index) for each occurrence of a name that no sum binds."""

    def find_in_indices(indices: Iterable[IndexExpression]) -> list[tuple[str, int, bool]]:
        return [
            (name, index.position, name not in SIZE_NAMES)
            for index in indices
            for _, name in index.variables
            if name not in bound_names
        ]

    if isinstance(node, NameNode):
        if node.name not in bound_names:
            yield node.name, node.position, False
        yield from find_in_indices(node.indices)
    if isinstance(node, SumNode):
        yield from find_in_indices([node.loop.start, node.loop.stop])
        bound_names |= {node.loop.index}
        yield from find_in_indices(node.loop.condition_indices)
    for child in node.children:
        yield from find_free_names(child, bound_names)
