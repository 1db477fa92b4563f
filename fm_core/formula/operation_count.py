"""Count the operations of a formula as written, from the sizes alone.

An index is enumerated only if an inner range or a condition depends on it. Otherwise its sum multiplies
the count of its term, so counting for n = 100 costs no more than for n = 4.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .errors import FormulaError
from .evaluator import COMPARISONS, Array, Shape, WorkBudget, infer_result_shape
from .nodes import (
    VARIABLE_SHAPES,
    AddNode,
    CallNode,
    IndexExpression,
    MultiplyNode,
    NameNode,
    Node,
    NumberNode,
    SumNode,
)


def count_operations(node: Node, sizes: Mapping[str, int], budget: WorkBudget) -> Counter[str]:
    """Return the numbers of "multiplications" (divisions included), "additions" and "functions"."""
    totals: Counter[str] = Counter()
    _OperationCounter(sizes, {}, np.ones(1), totals, budget).visit_node(node)
    return totals


@dataclass(frozen=True)
class _OperationCounter:
    """A table of the values of the enumerated indices, with the iteration count of each row."""

    sizes: Mapping[str, int]
    indices: Mapping[str, Array]
    iteration_counts: Array
    totals: Counter[str]
    budget: WorkBudget

    def add_operations(self, kind: str, count_per_iteration: int) -> None:
        self.budget.consume_work(self.iteration_counts.size // 8, 0)
        self.totals[kind] += int(self.iteration_counts.sum()) * count_per_iteration

    def evaluate_index(self, index: IndexExpression) -> Array:
        self.budget.consume_work(self.iteration_counts.size * len(index.variables) // 4, index.position)
        total = np.full(self.iteration_counts.size, index.offset)
        for sign, name in index.variables:
            total += sign * self.indices.get(name, self.sizes.get(name, 0))
        return total

    def enter_loop(self, node: SumNode) -> _OperationCounter:
        loop = node.loop
        start = self.evaluate_index(loop.start)
        lengths = np.maximum(self.evaluate_index(loop.stop) - start, 0)
        inner_loops = [child.loop for child in node.children[0].iterate_nodes() if isinstance(child, SumNode)]
        dependencies = loop.condition_indices + [
            bound for inner in inner_loops for bound in (inner.start, inner.stop, *inner.condition_indices)
        ]
        is_referenced = any(name == loop.index for bound in dependencies for _, name in bound.variables)
        if not loop.conditions and not is_referenced:
            return replace(self, iteration_counts=self.iteration_counts * lengths)
        self.budget.consume_work(int(lengths.sum()) * (2 + len(loop.conditions)), node.position)
        row = np.repeat(np.arange(lengths.size), lengths)
        indices = {name: values[row] for name, values in self.indices.items()}
        indices[loop.index] = np.arange(row.size) + (start + lengths - lengths.cumsum())[row]
        counter = replace(self, indices=indices, iteration_counts=self.iteration_counts[row])
        for left, comparison, right in loop.conditions:
            is_active = COMPARISONS[comparison](counter.evaluate_index(left), counter.evaluate_index(right))
            counter.iteration_counts[~is_active] = 0
        return counter

    def visit_node(self, node: Node) -> Shape:
        """Add the operations of `node` to `totals`, and return its shape."""
        if isinstance(node, NameNode):
            sizes = VARIABLE_SHAPES.get(node.name, ())
            if node.name in VARIABLE_SHAPES and len(node.indices) > len(sizes):
                raise FormulaError("index_count", node.position, name=node.name, count=len(sizes))
            return tuple(self.sizes[size] for size in sizes[len(node.indices) :])
        if isinstance(node, SumNode):
            inner = self.enter_loop(node)
            shape = inner.visit_node(node.children[0])
            inner.add_operations("additions", math.prod(shape))
            return shape
        if node.is_constant:
            return ()  # a constant such as 1 / 2 is folded
        shapes = [self.visit_node(child) for child in node.children]
        if isinstance(node, AddNode | MultiplyNode):
            function, kind = ("+", "additions") if isinstance(node, AddNode) else ("*", "multiplications")
            shape = shapes[0]
            for other in shapes[1:]:
                shape = infer_result_shape(function, [shape, other], node.position)
                self.add_operations(kind, math.prod(shape))
            return shape
        assert isinstance(node, CallNode)
        return self.visit_call(node, shapes)

    def visit_call(self, node: CallNode, shapes: list[Shape]) -> Shape:
        if node.function == "diff":
            return shapes[0]
        shape = infer_result_shape(node.function, shapes, node.position)
        element_count = math.prod(shape)
        match node.function, node.children[-1]:
            case "@" | "dot", _:
                self.add_operations("multiplications", element_count * shapes[0][-1])
                self.add_operations("additions", element_count * shapes[0][-1])
            case "sum" | "rowsum", _:
                self.add_operations("additions", element_count * shapes[0][-1])
            case "/", _:
                self.add_operations("multiplications", element_count)
            case "**", NumberNode(value=power) if power.is_integer() and power > 0:
                self.add_operations("multiplications", element_count * (int(power) - 1))
            case _:
                self.add_operations("functions", element_count)
        return shape
