"""Render an expression tree as LaTeX. Indices are 0-based in the source and 1-based in the output.

During rendering, a newline marks each possible line break. Brackets have fixed sizes, because TeX cannot
break a line between \\left and \\right.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from .nodes import (
    SIZE_NAMES,
    AddNode,
    CallNode,
    IndexExpression,
    LatexNode,
    MultiplyNode,
    NameNode,
    Node,
    NumberNode,
    SumLoop,
    SumNode,
    resolve_synonym,
)

SYMBOLS = {
    "w0": "w_0",
    "score": r"\hat{y}",
    "multiplier": "g",
    "beta": r"\beta",
    "learning_rate": r"\eta",
    "theta": r"\theta",
    "dscore": r"\frac{\partial \hat{y}}{\partial \theta}",
    "dloss": r"\frac{\partial L}{\partial \theta}",
}
FUNCTION_SYMBOLS = {"log": r"\ln", "sigmoid": r"\sigma"}
COMPARISON_LATEX = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
COLOR_PREFIX_PATTERN = r"\\textcolor\{[^}]*\}\{"


def format_number_latex(value: float, digits: int = 4) -> str:
    """Return `value` as LaTeX, rounded to `digits` significant digits: 0.25, 12346, 4.248 × 10⁻¹⁸, ∞."""
    if not math.isfinite(value):
        return r"\text{NaN}" if math.isnan(value) else r"\infty" if value > 0 else r"-\infty"
    if 10**digits <= abs(value) + 0.5 < 1e6:
        return f"{value:.0f}"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if exponent else mantissa


def wrap_latex(pieces: Iterable[str], width: int) -> str:
    """Join `pieces` into display math, with lines of about `width` visible characters."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and _estimate_width(lines[-1]) + _estimate_width(piece) > width:
            lines.append("")
        lines[-1] += piece + " "
    if len(lines) == 1:
        return lines[0].strip()
    return r"\begin{aligned} &" + r"\\ &\quad {} ".join(lines) + r"\end{aligned}"


def _estimate_width(latex: str) -> int:
    latex = re.sub(COLOR_PREFIX_PATTERN + r"|\\[Bb]igg?[lr]|\\frac", "", latex)
    visible_text = re.sub(r"[{}^_ ]|\\,", "", re.sub(r"\\[a-zA-Z]+", "#", latex))
    return len(visible_text) + latex.count("+ ") + latex.count("- ")


def color_latex(latex: str, color: str) -> str:
    return "\n".join(rf"\textcolor{{{color}}}{{{piece}}}" for piece in latex.split("\n")) if color else latex


def apply_colors(node: Node, patterns: list[tuple[Node | SumLoop, str]]) -> Node:
    """Color each match of a pattern: a node, one Σ sign, a subtracted term, or consecutive operands."""
    node = node.map_children(lambda child: apply_colors(child, patterns))
    for pattern, color in patterns:
        if pattern == node:
            node = replace(node, color=color)
        elif isinstance(node, SumNode) and pattern == node.loop:
            node = replace(node, loop=replace(node.loop, color=color))
        elif isinstance(pattern, AddNode) and isinstance(node, AddNode) and pattern.signs == (-1,):
            signed = zip(node.signs, node.children, strict=True)
            terms = (
                replace(term, color=color) if (sign, term) == (-1, *pattern.children) else term
                for sign, term in signed
            )
            node = replace(node, children=tuple(terms))
        elif (
            isinstance(pattern, AddNode | MultiplyNode)
            and type(pattern) is type(node)
            and len(pattern.children) > 1
        ):
            children, length = list(node.children), len(pattern.children)
            for start in range(len(children)):
                window = slice(start, start + length)
                signs = getattr(node, "signs", ())[window][1:]
                if node.children[window] == pattern.children and signs == getattr(pattern, "signs", ())[1:]:
                    children[window] = [replace(child, color=color) for child in children[window]]
            node = replace(node, children=tuple(children))
    return node


def _strip_color_prefix(latex: str) -> str:
    """Return `latex` from its first visible character."""
    return re.sub(f"^({COLOR_PREFIX_PATTERN})+", "", latex)


def _add_brackets(latex: str) -> str:
    if r"\sum" in latex:
        size, pair = (r"\Bigg", "[]") if r"\biggl" in latex else (r"\bigg", "()")
    elif r"\Bigl[" in latex:
        size, pair = r"\bigg", "()"
    elif r"\frac" in latex or r"\begin" in latex or r"\bigl" in latex:
        size, pair = r"\Big", "[]" if r"\bigl" in latex else "()"
    elif "(" in latex:
        size, pair = r"\big", "()"
    else:
        return f"({latex})"
    return f"{size}l{pair[0]}{latex}{size}r{pair[1]}"


def _has_multiple_terms(node: Node) -> bool:
    return isinstance(node, AddNode) and len(node.children) > 1


def _has_trailing_sum(node: Node) -> bool:
    """Return whether a factor written after `node` would appear to be inside a Σ."""
    if isinstance(node, AddNode | MultiplyNode) or (isinstance(node, CallNode) and node.function == "@"):
        return _has_trailing_sum(node.children[-1])
    return isinstance(node, SumNode)


@dataclass(frozen=True)
class LatexRenderer:
    """Renders nodes as LaTeX.

    Attributes
    ----------
    indices : the names that are displayed 1-based
    symbols : the LaTeX for variable names
    digits : the number of significant digits
    """

    indices: frozenset[str]
    symbols: Mapping[str, str]
    digits: int = 12

    def render_node(self, node: Node) -> str:
        return color_latex(self.render_uncolored(node), node.color)

    def render_unbreakable(self, node: Node) -> str:
        return self.render_node(node).replace("\n", " ")

    def render_uncolored(self, node: Node) -> str:
        match node:
            case NumberNode():
                return format_number_latex(node.value, self.digits)
            case LatexNode():
                return node.latex
            case NameNode():
                return self.render_name(node)
            case AddNode():
                return self.render_terms(node)
            case MultiplyNode():
                return self.render_factors(node.children)
            case SumNode():
                inner = replace(self, indices=self.indices | {node.loop.index})
                sigma = color_latex(inner.render_sigma(node.loop), node.loop.color)
                return f"{sigma} {inner.render_operand(node.children[0])}"
        assert isinstance(node, CallNode)
        return self.render_call(node)

    def render_symbol(self, name: str) -> str:
        if spelling := resolve_synonym(name, self.symbols):
            return self.symbols[spelling]
        if match := re.fullmatch(r"([a-zA-Z])(?:_?(\d+)|_([a-zA-Z]))", name):
            return f"{match[1]}_{{{match[2] or match[3]}}}"
        return name if name.isalpha() and len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"

    def render_name(self, node: NameNode) -> str:
        if not node.indices:
            symbol = self.render_symbol(node.name)
            return f"({symbol}-1)" if node.name in self.indices else symbol
        symbol = self.render_symbol("v" if node.name == "V" else node.name)
        subscript = ",".join(self.render_index(index, 1) for index in node.indices)
        return f"{symbol if '_' not in symbol else '{' + symbol + '}'}_{{{subscript}}}"

    def render_index(self, index: IndexExpression, shift: int) -> str:
        """Render `index + shift`, given that each displayed index is 1 more than its source value."""
        offset = index.offset + shift - sum(sign for sign, name in index.variables if name in self.indices)
        text = "".join(
            ("+" if sign > 0 else "-") + self.render_symbol(name) for sign, name in index.variables
        )
        return (text + (f"{offset:+d}" if offset or not text else "")).removeprefix("+")

    def render_sigma(self, loop: SumLoop) -> str:
        outer = self if loop.index not in SIZE_NAMES else replace(self, indices=self.indices - {loop.index})
        subscript = f"{self.render_symbol(loop.index)}={outer.render_index(loop.start, 1)}"
        conditions = [
            f"{self.render_index(a, 1)} {COMPARISON_LATEX[comparison]} {self.render_index(b, 1)}"
            for a, comparison, b in loop.conditions
        ]
        if conditions:
            subscript = r"\substack{" + r" \\ ".join([subscript, *conditions]) + "}"
        return rf"\sum_{{{subscript}}}^{{{outer.render_index(loop.stop, 0)}}}"

    def render_operand(self, node: Node) -> str:
        """Render a node that follows a sign, a factor or a Σ, in brackets if necessary."""
        text = self.render_node(node)
        needs_brackets = _has_multiple_terms(node) or _strip_color_prefix(text).startswith("-")
        return _add_brackets(text) if needs_brackets else text

    def render_terms(self, node: AddNode) -> str:
        pieces: list[str] = []
        for sign, term in zip(node.signs, node.children, strict=True):
            if pieces:
                pieces.append(("+ " if sign > 0 else "- ") + self.render_operand(term))
            elif sign < 0:
                pieces.append("-" + self.render_operand(term))
            elif _has_multiple_terms(term):
                pieces.append(self.render_operand(term))
            else:
                pieces.append(self.render_node(term))
        return "\n".join(pieces)

    def render_factors(self, factors: tuple[Node, ...]) -> str:
        text = ""
        has_multiple_sums = sum(map(_has_trailing_sum, factors)) > 1
        for factor_index, factor in enumerate(factors):
            if _has_trailing_sum(factor) and (has_multiple_sums or factor_index < len(factors) - 1):
                piece = _add_brackets(self.render_node(factor))
            else:
                has_leading_minus = (
                    factor_index == 0 and isinstance(factor, AddNode) and len(factor.children) == 1
                )
                piece = self.render_node(factor) if has_leading_minus else self.render_operand(factor)
            if factor_index:
                previous = factors[factor_index - 1]
                needs_dot = re.match(r"\d|\\frac|\\infty|\\text\{", _strip_color_prefix(piece)) or (
                    isinstance(previous, CallNode) and previous.function == "diff"
                )
                both_numbers = isinstance(factor, NumberNode) and not isinstance(previous, NameNode)
                text += r" \cdot " if needs_dot or both_numbers else r"\, " if piece[0] == "(" else " "
            text += piece
        return text

    def render_power(self, base: Node, exponent: Node) -> str:
        text = self.render_node(base)
        is_leaf = isinstance(base, NameNode | LatexNode | NumberNode)
        is_atomic = is_leaf and not re.search(r"\\frac|\\times", text)
        is_dot_product = isinstance(base, CallNode) and base.function == "dot"
        if not (is_atomic or is_dot_product) or _strip_color_prefix(text).startswith("-"):
            text = _add_brackets(text)
        elif base.color and isinstance(base, NameNode):
            return color_latex(self.render_power(replace(base, color=""), exponent), base.color)
        return f"{text}^{{{self.render_unbreakable(exponent)}}}"

    def render_call(self, node: CallNode) -> str:
        first, last = node.children[0], node.children[-1]
        match node.function:
            case "/":
                return rf"\frac{{{self.render_unbreakable(first)}}}{{{self.render_unbreakable(last)}}}"
            case "**":
                return self.render_power(first, last)
            case "@":
                if isinstance(last, MultiplyNode):
                    last = LatexNode(_add_brackets(self.render_node(last)))
                return self.render_factors((first, last))
            case "dot":
                return rf"\langle {self.render_unbreakable(first)}, {self.render_unbreakable(last)} \rangle"
            case "exp":
                return f"e^{{{self.render_unbreakable(first)}}}"
            case "sqrt":
                return rf"\sqrt{{{self.render_unbreakable(first)}}}"
            case "diff":
                symbol = rf"\frac{{\partial}}{{\partial {self.render_unbreakable(last)}}}"
            case _:
                symbol = FUNCTION_SYMBOLS.get(node.function, rf"\operatorname{{{node.function}}}")
        return symbol + _add_brackets(self.render_node(first))
