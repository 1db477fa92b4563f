"""Parse text into an expression tree. Only the syntax listed here is accepted; nothing is executed."""

import ast
import math
from dataclasses import dataclass
from itertools import chain

from .errors import MAX_DEPTH, MAX_INDEX, MAX_SUM_DEPTH, FormulaError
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
)
from .normalization import normalize_source

FUNCTION_ARITIES = {"sum": 1, "dot": 2, "rowsum": 1, "exp": 1, "log": 1, "sqrt": 1, "sigmoid": 1}
FUNCTION_ALIASES = {"ln": "log", "sigma": "sigmoid"}
OPERATORS = {ast.Div: "/", ast.Pow: "**", ast.MatMult: "@"}
SIGNS = {ast.Add: 1, ast.Sub: -1, ast.UAdd: 1, ast.USub: -1}
COMPARISON_SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


def parse_formula(text: str, derivatives: bool) -> Node:
    """Return the expression tree of `text`. `derivatives` enables the function `diff`."""
    source, source_map = normalize_source(text)
    try:
        expression = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        offset = min(error.offset - 1, len(source)) if error.offset else len(source)
        raise FormulaError("syntax", source_map[offset]) from None
    except RecursionError, MemoryError:  # `ast.parse` raises these for deep nesting
        raise FormulaError("too_deep", limit=MAX_DEPTH) from None
    parser = _FormulaParser(source, source_map, FUNCTION_ARITIES | ({"diff": 2} if derivatives else {}))
    return parser.parse_expression(expression, depth=0, sum_depth=0)


@dataclass
class _FormulaParser:
    source: str
    source_map: list[int]
    arities: dict[str, int]

    def get_position(self, node: ast.expr) -> int:
        return self.source_map[node.col_offset]

    def get_source(self, node: ast.expr) -> str:
        return self.source[node.col_offset : node.end_col_offset]

    def parse_expression(self, node: ast.expr, depth: int, sum_depth: int) -> Node:
        position = self.get_position(node)
        if depth > MAX_DEPTH:
            raise FormulaError("too_deep", position, limit=MAX_DEPTH)

        def parse_operands(*operands: ast.expr) -> tuple[Node, ...]:
            return tuple(self.parse_expression(operand, depth + 1, sum_depth) for operand in operands)

        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                if not math.isfinite(float(str(value))):
                    raise FormulaError("huge_number", position, text=self.get_source(node)[:20])
                return NumberNode(float(value), position=position)
            case ast.Name(id=name):
                return NameNode(name, position=position)
            case ast.Subscript():
                return self.parse_subscript(node)
            case ast.UnaryOp(op=ast.USub()):
                return AddNode((-1,), children=parse_operands(node.operand), position=position)
            case ast.UnaryOp(op=ast.UAdd()):
                return parse_operands(node.operand)[0]
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                signs, terms = _flatten_operands(node, (ast.Add, ast.Sub))
                return AddNode(signs, children=parse_operands(*terms), position=position)
            case ast.BinOp(op=ast.Mult()):
                _, factors = _flatten_operands(node, (ast.Mult,))
                return MultiplyNode(children=parse_operands(*factors), position=position)
            case ast.BinOp(left=ast.Name(id="e"), op=ast.Pow()):
                return CallNode("exp", children=parse_operands(node.right), position=position)
            case ast.BinOp(op=operator) if type(operator) in OPERATORS:
                operands = parse_operands(node.left, node.right)
                return CallNode(OPERATORS[type(operator)], children=operands, position=position)
            case ast.Call(
                func=ast.Name(id="sum"), args=[ast.GeneratorExp() | ast.ListComp() as comprehension]
            ):
                sum_depth += len(comprehension.generators)
                if sum_depth > MAX_SUM_DEPTH:
                    raise FormulaError("too_deep", position, limit=MAX_SUM_DEPTH)
                (result,) = parse_operands(comprehension.elt)
                for generator in reversed(comprehension.generators):
                    result = SumNode(self.parse_loop(generator), children=(result,), position=position)
                return result
            case ast.Call(func=ast.Name(id=name)):
                function = self.resolve_function(name, node)
                return CallNode(function, children=parse_operands(*node.args), position=position)
            case ast.Attribute(attr=name) | ast.Call(func=ast.Attribute(attr=name)):
                raise FormulaError("attribute", position, name=name)
            case ast.Call(func=factor):
                parse_operands(factor)
                end = self.source_map[self.source.index("(", factor.end_col_offset)]
                raise FormulaError("missing_operator", end, text=self.get_source(factor))
            case ast.GeneratorExp() | ast.ListComp():
                raise FormulaError("sum_form", position)
        raise FormulaError("unsupported", position, text=self.get_source(node))

    def resolve_function(self, name: str, call: ast.Call) -> str:
        function = FUNCTION_ALIASES.get(name, name)
        if function not in self.arities:
            raise FormulaError(
                "unknown_function", self.get_position(call), name=name, known=", ".join(self.arities)
            )
        if len(call.args) != self.arities[function] or call.keywords:
            if function == "sum":
                raise FormulaError("sum_form", self.get_position(call))
            raise FormulaError("arguments", self.get_position(call), name=name, count=self.arities[function])
        return function

    def parse_subscript(self, node: ast.Subscript) -> NameNode:
        """Parse v[i, f] or v[i][f], which give the same node."""
        indices: list[ast.expr] = []
        inner: ast.expr = node
        while isinstance(inner, ast.Subscript):
            indices[:0] = inner.slice.elts if isinstance(inner.slice, ast.Tuple) else [inner.slice]
            inner = inner.value
        if isinstance(inner, ast.Attribute):
            raise FormulaError("attribute", self.get_position(inner), name=inner.attr)
        if not isinstance(inner, ast.Name) or not indices:
            raise FormulaError("unsupported", self.get_position(node), text=self.get_source(node))
        return NameNode(inner.id, tuple(map(self.parse_index, indices)), position=self.get_position(node))

    def parse_index(self, node: ast.expr) -> IndexExpression:
        offset, variables = 0, []
        pending = [(1, node)]
        while pending:
            sign, term = pending.pop()
            match term:
                case ast.Constant(value=int() as value) if not isinstance(value, bool):
                    if value > MAX_INDEX:
                        raise FormulaError(
                            "huge_number", self.get_position(term), text=self.get_source(term)[:20]
                        )
                    offset += sign * value
                case ast.Name(id=name):
                    variables.append((sign, name))
                case ast.UnaryOp(op=ast.UAdd() | ast.USub()):
                    pending.append((sign * SIGNS[type(term.op)], term.operand))
                case ast.BinOp(op=ast.Add() | ast.Sub()):
                    pending += [(sign * SIGNS[type(term.op)], term.right), (sign, term.left)]
                case _:
                    raise FormulaError("index_form", self.get_position(term))
        return IndexExpression(offset, tuple(variables), self.get_position(node))

    def parse_loop(self, generator: ast.comprehension) -> SumLoop:
        match generator:
            case ast.comprehension(
                target=ast.Name(id=index),
                iter=ast.Call(func=ast.Name(id="range"), args=[_] | [_, _] as bounds, keywords=[]),
                is_async=0,
            ):
                start, stop = [IndexExpression(0), *(self.parse_index(bound) for bound in bounds)][-2:]
                conditions = chain.from_iterable(map(self.parse_conditions, generator.ifs))
                return SumLoop(index, start, stop, tuple(conditions))
        raise FormulaError("sum_form", self.get_position(generator.iter))

    def parse_conditions(self, node: ast.expr) -> list[tuple[IndexExpression, str, IndexExpression]]:
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            return [condition for value in node.values for condition in self.parse_conditions(value)]
        if not isinstance(node, ast.Compare) or any(type(op) not in COMPARISON_SYMBOLS for op in node.ops):
            raise FormulaError("sum_form", self.get_position(node))
        sides = [self.parse_index(side) for side in (node.left, *node.comparators)]
        return [(sides[i], COMPARISON_SYMBOLS[type(op)], sides[i + 1]) for i, op in enumerate(node.ops)]


def _flatten_operands(
    node: ast.expr, operator_types: tuple[type, ...]
) -> tuple[tuple[int, ...], list[ast.expr]]:
    """Return the signs and operands of a - b + c. A parenthesized operand is not flattened."""
    signs: list[int] = []
    operands: list[ast.expr] = []
    start = node.col_offset
    while isinstance(node, ast.BinOp) and isinstance(node.op, operator_types) and node.col_offset == start:
        signs.append(SIGNS.get(type(node.op), 1))
        operands.append(node.right)
        node = node.left
    return (1, *reversed(signs)), [node, *reversed(operands)]
