"""Substitute numbers into an expression tree: variables become values, and sums are expanded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .evaluator import Array, EvaluationScope, WorkBudget
from .latex import format_number_latex
from .nodes import (
    AddNode,
    CallNode,
    IndexExpression,
    LatexNode,
    NameNode,
    Node,
    NumberNode,
    SumNode,
    split_nested_sums,
)

WORK_PER_NODE = 300  # the default work budget therefore allows 10,000 nodes


def elide_items[T](items: Sequence[T], max_count: int) -> list[T | None]:
    """Return `items`, or past `max_count` the first few, None for an ellipsis, and the last."""
    return list(items) if len(items) <= max_count else [*items[: max(max_count - 2, 1)], None, items[-1]]


@dataclass(frozen=True)
class ValueSubstitution:
    """The formula must already have been evaluated on `variables`: subscripts are not checked here."""

    variables: Mapping[str, Array]
    max_terms: int
    digits: int
    folded_nodes: Sequence[Node]
    budget: WorkBudget

    def substitute_values(self, node: Node) -> Node:
        self.budget.consume_work(WORK_PER_NODE, node.position)
        if isinstance(node, NameNode):
            value = self.variables[node.name][tuple(map(self.evaluate_index, node.indices))]
        elif (isinstance(node, CallNode) and node.function in ("dot", "diff")) or node in self.folded_nodes:
            value = EvaluationScope(self.variables, budget=self.budget).evaluate_node(node)
        elif isinstance(node, SumNode):
            return self.expand_sum(node)
        else:
            return node.map_children(self.substitute_values)
        if value.ndim:
            return LatexNode(self.format_matrix(np.atleast_2d(value)), color=node.color)
        return NumberNode(float(value), color=node.color)

    def evaluate_index(self, index: IndexExpression) -> int:
        return index.offset + sum(sign * int(self.variables[name]) for sign, name in index.variables)

    def expand_sum(self, node: SumNode) -> Node:
        """Expand Σ Σ term into one flat sum of terms."""
        inner, term = EvaluationScope(self.variables, budget=self.budget).enter_sums(node)
        index_arrays = {loop.index: inner.indices[loop.index] for loop in split_nested_sums(node)[0]}
        columns = {
            name: np.broadcast_to(values, inner.active_mask.shape)[inner.active_mask].astype(float)
            for name, values in index_arrays.items()
        }
        children: list[Node] = []
        for iteration in elide_items(range(int(inner.active_mask.sum())), self.max_terms):
            if iteration is None:
                children.append(LatexNode(r"\cdots"))
            else:
                index_values = {name: np.asarray(values[iteration]) for name, values in columns.items()}
                children.append(
                    replace(self, variables={**self.variables, **index_values}).substitute_values(term)
                )
        if len(children) > 1:
            return AddNode((1,) * len(children), children=tuple(children), color=node.color)
        result = children[0] if children else NumberNode(0.0)
        return replace(result, color=result.color or node.color)

    def format_matrix(self, values: Array) -> str:
        def format_entry(row: int | None, column: int | None) -> str:
            if row is None:
                return r"\ddots" if column is None else r"\vdots"
            return r"\cdots" if column is None else format_number_latex(values[row, column], self.digits)

        rows, columns = (elide_items(range(size), self.max_terms) for size in values.shape)
        body = r" \\ ".join(" & ".join(format_entry(row, column) for column in columns) for row in rows)
        return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
