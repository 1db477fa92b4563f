"""One Python expression gives a formula's LaTeX, its value and its cost, so they cannot disagree.

>>> line = Formula("sum(w[i] * x[i] for i in range(n))")
>>> line.value(w=[1, 2, 3], x=[1, 0, 2], n=3)
7.0
>>> print(line.latex)
\\sum_{i=1}^{n} w_{i} x_{i}
"""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .errors import MAX_EXPONENT, MAX_WORK, MESSAGES, FormulaError
from .evaluator import Array, EvaluationScope, WorkBudget, require_integer
from .latex import SYMBOLS, LatexRenderer, apply_colors, format_number_latex, wrap_latex
from .nodes import (
    CallNode,
    Node,
    SumLoop,
    SumNode,
    find_free_names,
    resolve_synonym,
    split_nested_sums,
)
from .operation_count import count_operations
from .parser import parse_formula
from .substitution import ValueSubstitution

__all__ = ["MESSAGES", "Formula", "FormulaError", "format_number_latex", "wrap_latex"]

Variables = Mapping[str, Any]
Colors = Mapping[str, str]


class Formula:
    """An expression in the language of docs/formulas.md. It is safe on untrusted text.

    Parameters
    ----------
    text : the expression
    names : if given, the variable names that `text` may use; any other raises `FormulaError`
    derivatives : allow diff(expression, variable), which would let a typed answer skip the differentiation
    work : the maximum number of array elements that one call may compute
    """

    def __init__(
        self,
        text: str,
        names: Iterable[str] | None = None,
        *,
        derivatives: bool = False,
        work: int = MAX_WORK,
    ) -> None:
        self.text = text
        self._max_work = work
        self._tree = parse_formula(text, derivatives)
        self._free_names = list(find_free_names(self._tree))
        _check_constant_powers(self._tree)
        if names is not None:
            self._resolve_names(list(names))

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    @property
    def names(self) -> frozenset[str]:
        """The variable names that `value` requires; summation indices are excluded."""
        return frozenset(name for name, _, _ in self._free_names)

    def value(self, /, **names: Any) -> Any:
        """Evaluate the formula in float64, in the order written. Overflow gives inf, with no warning.

        Returns a float, or an array for a vector or matrix. Names that the formula does not use are ignored.
        """
        with np.errstate(all="ignore"):
            result = EvaluationScope(
                self._convert_variables(names), budget=WorkBudget(self._max_work)
            ).evaluate_node(self._tree)
        return result.copy() if result.ndim else float(result)

    def terms(self, /, **names: Any) -> Array:
        """Return the terms of the first sum, with one axis for each index and 0 outside its range."""
        first_sum = next((node for node in self._tree.iterate_nodes() if isinstance(node, SumNode)), None)
        if first_sum is None:
            raise FormulaError("sum_form")
        with np.errstate(all="ignore"):
            return EvaluationScope(
                self._convert_variables(names), budget=WorkBudget(self._max_work)
            ).evaluate_terms(first_sum)[1]

    def multiplications(self, n: int, k: int, m: int = 1) -> int:
        """Count the multiplications and divisions, as written, for n features, k factors and m rows."""
        return _count_cached_operations(self, n, k, m)["multiplications"]

    def operations(self, n: int, k: int, m: int = 1) -> int:
        """Count the multiplications, additions and function calls together."""
        return sum(_count_cached_operations(self, n, k, m).values())

    @cached_property
    def latex(self) -> str:
        return self.to_latex()

    def to_latex(self, *, width: int | None = None, **options: Any) -> str:
        """Join `pieces(**options)` on one line, or on lines of about `width` characters."""
        pieces = self.pieces(**options)
        return " ".join(pieces) if width is None else wrap_latex(pieces, width)

    def pieces(
        self,
        *,
        numbers: Variables | None = None,
        colors: Colors | None = None,
        symbols: Mapping[str, str] | None = None,
        fold: Iterable[str] = (),
        terms: int = 6,
        digits: int = 4,
    ) -> list[str]:
        """Return the LaTeX, split before each + and − at which a line may break.

        Parameters
        ----------
        numbers : values to substitute; sums are expanded, and dot products and derivatives evaluated
        colors : a color for each sub-expression, keyed by its text; "for j in range(n)" selects that Σ sign
        symbols : LaTeX for names, which overrides the default symbols
        fold : further sub-expressions to evaluate when `numbers` is given
        terms : the maximum number of terms in an expanded sum; a longer sum gets an ellipsis
        digits : the number of significant digits
        """
        tree = _color_cached_tree(self, tuple(colors.items())) if colors else self._tree
        indices = frozenset(name for name, _, is_index in self._free_names if is_index)
        renderer = LatexRenderer(indices, {**SYMBOLS, **(symbols or {})})
        if numbers is not None:
            folded = [pattern for pattern in map(_parse_pattern, fold) if isinstance(pattern, Node)]
            self.value(**numbers)  # raises FormulaError for invalid values
            with np.errstate(all="ignore"):
                substitution = ValueSubstitution(
                    self._convert_variables(numbers), terms, digits, folded, WorkBudget(self._max_work)
                )
                tree = substitution.substitute_values(tree)
            renderer = LatexRenderer(indices, {}, digits)
        return renderer.render_node(tree).split("\n")

    def _resolve_names(self, known: Iterable[str]) -> dict[str, str]:
        """Map each free name to its spelling in `known`."""
        spellings = {}
        for name, position, is_index in self._free_names:
            spelling = resolve_synonym(name, known)
            if spelling is None and is_index:
                raise FormulaError("unbound_index", position, name=name)
            if spelling is None:
                raise FormulaError("unknown_name", position, name=name, known=", ".join(known) or "—")
            spellings[name] = spelling
        return spellings

    def _convert_variables(self, names: Variables) -> dict[str, Array]:
        arrays = {}
        for name, spelling in self._resolve_names(names).items():
            try:
                arrays[name] = array = np.asarray(names[spelling], dtype=float)
                is_valid = names[spelling] is not None and array.ndim <= 2 and array.size > 0
            except TypeError, ValueError, OverflowError:
                is_valid = False
            if not is_valid:
                position = next(position for free_name, position, _ in self._free_names if free_name == name)
                raise FormulaError("bad_value", position, name=name)
        return arrays


@lru_cache(maxsize=1024)
def _count_cached_operations(formula: Formula, n: int, k: int, m: int) -> Mapping[str, int]:
    sizes = {
        name: require_integer(name, np.asarray(size), 0) for name, size in (("n", n), ("k", k), ("m", m))
    }
    return count_operations(formula._tree, sizes, WorkBudget(formula._max_work))


@lru_cache(maxsize=256)
def _color_cached_tree(formula: Formula, colors: tuple[tuple[str, str], ...]) -> Node:
    return apply_colors(formula._tree, [(_parse_pattern(text), color) for text, color in colors])


@lru_cache(maxsize=256)
def _parse_pattern(text: str) -> Node | SumLoop:
    if text.startswith("for "):
        return split_nested_sums(parse_formula(f"sum(0 {text})", derivatives=False))[0][0]
    return parse_formula(text, derivatives=True)


def _check_constant_powers(tree: Node) -> None:
    """Check the exponents that are constant, as in x**1000 and 9**9**9."""
    scope = EvaluationScope({})

    def evaluate_magnitude(node: Node) -> float:
        if not node.is_constant:
            return 0.0
        with np.errstate(all="ignore"):
            return abs(float(scope.evaluate_node(node)))

    for node in tree.iterate_nodes():
        is_power = isinstance(node, CallNode) and node.function == "**"
        if is_power and (
            evaluate_magnitude(node.children[1]) > MAX_EXPONENT or evaluate_magnitude(node) == np.inf
        ):
            raise FormulaError("huge_power", node.position, limit=MAX_EXPONENT)
