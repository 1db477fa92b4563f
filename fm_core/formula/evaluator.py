"""Evaluate an expression tree. Each summation index gets a NumPy axis, so no sum is a Python loop.

Inside d sums, every array has d leading axes, one for each index, of length 1 where the value does not
depend on that index. The axes of a vector or matrix follow them.
"""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import MAX_EXPONENT, MAX_INDEX, MAX_WORK, FormulaError
from .nodes import (
    AddNode,
    CallNode,
    IndexExpression,
    MultiplyNode,
    NameNode,
    Node,
    NumberNode,
    SumLoop,
    SumNode,
    split_nested_sums,
)

Array = NDArray[Any]
Shape = tuple[int, ...]

ELEMENTWISE_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def infer_result_shape(function: str, shapes: list[Shape], position: int) -> Shape:
    """Return the shape of `function` applied to operands of `shapes`, by NumPy's rules."""
    first, last = shapes[0], shapes[-1]
    if function in ELEMENTWISE_FUNCTIONS:
        if all(a == b or 1 in (a, b) for a, b in zip(first[::-1], last[::-1], strict=False)):
            return first if first == last else np.broadcast_shapes(first, last)
    elif function in ("@", "dot"):
        if first and last and first[-1] == last[0]:
            return first[:-1] + last[1:]
    elif len(first) == 1 or (first and function == "rowsum"):
        return first[:-1]
    raise FormulaError("shape", position, text=function, shapes=", ".join(str(shape) for shape in shapes))


def require_integer(name: str, value: Array, position: int) -> int:
    if value.ndim or not float(value.real).is_integer():
        raise FormulaError("not_whole", position, name=name)
    if abs(value) > MAX_INDEX:
        raise FormulaError("huge_number", position, text=name)
    return int(value.real)


@dataclass
class WorkBudget:
    limit: int = MAX_WORK
    consumed: int = 0

    def consume_work(self, amount: int, position: int) -> None:
        """Add `amount` to the total, and raise past `limit`. Call it before allocating the array."""
        self.consumed += amount
        if self.consumed > self.limit:
            raise FormulaError("too_much_work", position, limit=self.limit)


@dataclass(frozen=True)
class EvaluationScope:
    """The variables, the enclosing summation indices, and the mask of their active combinations."""

    variables: Mapping[str, Array]
    indices: Mapping[str, Array] = field(default_factory=dict)
    active_mask: Array = field(default_factory=lambda: np.array(True))
    budget: WorkBudget = field(default_factory=WorkBudget)

    @property
    def depth(self) -> int:
        return self.active_mask.ndim

    def broadcast_constant(self, value: Any) -> Array:
        return np.asarray(value)[(None,) * self.depth + (...,)]

    def consume_broadcast_work(self, shapes: list[Shape], unit_cost: int, position: int) -> None:
        """Consume `unit_cost` for each combination of the indices on which arrays of `shapes` depend."""
        lengths = zip(*(shape[: self.depth] for shape in shapes), strict=True)
        self.budget.consume_work(math.prod(map(max, lengths)) * unit_cost, position)

    def evaluate_index(self, index: IndexExpression) -> Array:
        total = self.broadcast_constant(index.offset)
        for sign, name in index.variables:
            if name in self.indices:
                self.consume_broadcast_work([total.shape, self.indices[name].shape], 1, index.position)
                total = total + sign * self.indices[name]
            else:
                total = total + sign * require_integer(name, self.variables[name], index.position)
        return np.asarray(total)

    def enter_loop(self, loop: SumLoop, position: int) -> EvaluationScope:
        """Return the scope inside `loop`, with a new axis that covers every range of its index."""
        start, stop = self.evaluate_index(loop.start)[..., None], self.evaluate_index(loop.stop)[..., None]
        low = min(int(start.min()), 0)
        high = max(int(stop.max()), low + 1)  # an empty range keeps one inactive element
        self.budget.consume_work(self.active_mask.size * (high - low) * (2 + len(loop.conditions)), position)
        index_values = self.broadcast_constant(np.arange(low, high))
        indices = {name: values[..., None] for name, values in self.indices.items()}
        indices[loop.index] = index_values
        active_mask = self.active_mask[..., None] & (start <= index_values) & (index_values < stop)
        inner = EvaluationScope(self.variables, indices, active_mask, self.budget)
        for left, comparison, right in loop.conditions:
            active_mask &= COMPARISONS[comparison](inner.evaluate_index(left), inner.evaluate_index(right))
        return inner

    def evaluate_node(self, node: Node) -> Array:
        match node:
            case NumberNode():
                return self.broadcast_constant(node.value)
            case NameNode():
                return self.evaluate_name(node)
            case AddNode():
                total = self.evaluate_node(node.children[0])
                if node.signs[0] < 0:
                    total = self.apply_function("*", node.position, self.broadcast_constant(-1.0), total)
                for sign, term in zip(node.signs[1:], node.children[1:], strict=True):
                    function = "+" if sign > 0 else "-"
                    total = self.apply_function(function, term.position, total, self.evaluate_node(term))
                return total
            case MultiplyNode():
                product = self.evaluate_node(node.children[0])
                for factor in node.children[1:]:
                    product = self.apply_function("*", factor.position, product, self.evaluate_node(factor))
                return product
            case SumNode():
                inner, terms = self.evaluate_terms(node)
                return np.asarray(terms.sum(axis=tuple(range(self.depth, inner.depth))))
            case CallNode(function="diff"):
                return self.evaluate_derivative(*node.children)
        assert isinstance(node, CallNode)
        return self.apply_function(node.function, node.position, *map(self.evaluate_node, node.children))

    def enter_sums(self, node: Node) -> tuple[EvaluationScope, Node]:
        """Return the scope inside the nested sums at `node`, and their term."""
        loops, term = split_nested_sums(node)
        inner = self
        for loop in loops:
            inner = inner.enter_loop(loop, node.position)
        return inner, term

    def evaluate_terms(self, node: Node) -> tuple[EvaluationScope, Array]:
        """Return the scope inside the sums at `node`, and the array of terms, 0 where inactive."""
        inner, term = self.enter_sums(node)
        values = inner.evaluate_node(term)
        value_shape = values.shape[inner.depth :]
        self.budget.consume_work(inner.active_mask.size * math.prod(value_shape), node.position)
        return inner, np.where(inner.active_mask[(...,) + (None,) * len(value_shape)], values, 0.0)

    def evaluate_name(self, node: NameNode) -> Array:
        is_bound = node.name in self.indices
        array = self.indices[node.name].astype(float) if is_bound else self.variables[node.name]
        shape = () if is_bound else array.shape
        if len(node.indices) > len(shape):
            raise FormulaError("index_count", node.position, name=node.name, count=len(shape))
        if not node.indices:
            return array if is_bound else self.broadcast_constant(array)
        subscripts = []
        for index, size in zip(node.indices, shape, strict=False):
            subscript = self.evaluate_index(index)
            is_out_of_range = (subscript < 0) | (subscript >= size)
            if is_out_of_range.any():
                self.budget.consume_work(self.active_mask.size, node.position)
                is_invalid = is_out_of_range & self.active_mask
                invalid_subscripts = np.broadcast_to(subscript, is_invalid.shape)[is_invalid]
                if invalid_subscripts.size:
                    raise FormulaError(
                        "out_of_range",
                        index.position,
                        name=node.name,
                        index=int(invalid_subscripts[0]),
                        size=size,
                    )
                subscript = np.where(is_out_of_range, 0, subscript)
            subscripts.append(subscript)
        self.consume_broadcast_work(
            [subscript.shape for subscript in subscripts], math.prod(shape[len(subscripts) :]), node.position
        )
        return np.asarray(array[tuple(subscripts)])

    def apply_function(self, function: str, position: int, *operands: Array) -> Array:
        depth = self.depth
        shapes = [operand.shape[depth:] for operand in operands]
        shape = infer_result_shape(function, shapes, position)
        elementwise_cost = 1 if function in ("+", "-", "*", "/") else 4
        unit_cost = elementwise_cost if function in ELEMENTWISE_FUNCTIONS else shapes[0][-1]
        self.consume_broadcast_work(
            [operand.shape for operand in operands], math.prod(shape) * unit_cost, position
        )
        if function in ("sum", "rowsum"):
            return np.asarray(operands[0].sum(axis=-1))
        if function in ("@", "dot"):
            left, right = "ab"[-len(shapes[0]) :], "bc"[: len(shapes[1])]
            return np.asarray(np.einsum(f"...{left},...{right}->...{left[:-1]}{right[1:]}", *operands))
        if function == "**" and (np.isfinite(operands[1]) & (np.abs(operands[1]) > MAX_EXPONENT)).any():
            raise FormulaError("huge_power", position, limit=MAX_EXPONENT)
        aligned = [
            operand.reshape(operand.shape[:depth] + (1,) * (len(shape) - len(value_shape)) + value_shape)
            for operand, value_shape in zip(operands, shapes, strict=True)
        ]
        return np.asarray(ELEMENTWISE_FUNCTIONS[function](*aligned))

    def evaluate_derivative(self, body: Node, variable: Node) -> Array:
        """Differentiate by a complex step: Im f(θ + ih) / h has no cancellation error."""
        is_nested = any(
            isinstance(child, CallNode) and child.function == "diff" for child in body.iterate_nodes()
        )
        if is_nested or self.depth or not isinstance(variable, NameNode):
            raise FormulaError("unsupported", variable.position, text="diff")
        self.evaluate_name(variable)
        step = 2.0**-100
        perturbed = self.variables[variable.name].astype(complex)
        perturbed[tuple(self.evaluate_index(index) for index in variable.indices)] += step * 1j
        result = replace(self, variables={**self.variables, variable.name: perturbed}).evaluate_node(body)
        return np.where(np.isfinite(result), result.imag / step, np.nan)
