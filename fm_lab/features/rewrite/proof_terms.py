"""The numbers and texts of the proof diagram. Its tiles are the terms of each line's own sums.

The n × n grid of ⟨v_i, v_j⟩ x_i x_j is the sum of k rank-one components, one for each latent factor f.
"""

from typing import Any

import numpy as np

from fm_core.derivations import ALL_PAIRS_SUM, MATRIX_INTERACTION, RANK_ONE_SUM
from fm_lab.features.rewrite.proof_layout import (
    COMPONENTS,
    DEFINITION,
    MATRICES,
    MATRIX_ROW_COUNT,
    OUTER_PRODUCT,
    SYMMETRY,
)
from fm_lab.plotting.figure import format_number, format_operand, format_subscript
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.translator import Translator

_FIXED_LABELS = {
    "frame": "",
    "empty_cell": "",
    "half": "½",
    "minus_half": "− ½",
    "minus": "−",
    "times": "×",
    "dot": "·",
    "equals": "=",
    "arrow": "→",
    "input_title": "X",
    "latent_title": "V",
    "sum_title": "XV",
    "square_title": "(XV)²",
    "sum_of_squares_title": "X²V²",
    "result_title": "½ rowsum",
}


class ProofTerms:
    """`values[kind]` is an array, which the indices of a tile of that kind select from."""

    def __init__(self, variables: dict[str, Any]) -> None:
        x, V = variables["x"], variables["V"]
        X = x[np.arange(len(x)) - np.arange(MATRIX_ROW_COUNT)[:, None] % len(x)]  # x and its cyclic shifts
        grid = ALL_PAIRS_SUM.terms(**variables)  # (n, n)
        components = RANK_ONE_SUM.terms(**variables).transpose(2, 0, 1)  # (k, n, n)
        vectors = V.T * x  # (k, n)
        self.values = {
            "pair": grid,
            "diagonal": grid.diagonal(),
            "product": components,
            "component_diagonal": components.diagonal(axis1=1, axis2=2),
            "row": vectors,
            "column": vectors,
            "input": X,
            "latent": V,
            "sum": X @ V,
            "square": (X @ V) ** 2,
            "sum_of_squares": X**2 @ V**2,
            "result": MATRIX_INTERACTION.value(X=X, V=V)[:, None],
        }
        self._pair_weights = V @ V.T
        self._X, self._V, self._vectors = (
            [[format_operand(value) for value in row] for row in matrix.tolist()]
            for matrix in (X, V, vectors)
        )

    def describe_tile(self, kind: str, indices: tuple[int, ...]) -> str:
        """Return the expression whose value the tile shows."""
        X, V, vectors = self._X, self._V, self._vectors
        match kind, indices:
            case "diagonal", (i,):
                return self.describe_tile("pair", (i, i))
            case "component_diagonal", (f, i):
                return f"{vectors[f][i]}²"
            case "pair", (i, j):
                symbols = "⟨v{0}, v{1}⟩ x{0} x{1}".format(format_subscript(i + 1), format_subscript(j + 1))
                return f"{symbols} = {format_operand(self._pair_weights[i, j])} × {X[0][i]} × {X[0][j]}"
            case "product", (f, i, j):
                return f"{V[i][f]} × {V[j][f]} × {X[0][i]} × {X[0][j]} = {vectors[f][i]} × {vectors[f][j]}"
            case "row" | "column", (f, i):
                return f"V[{i + 1}, {f + 1}] x{format_subscript(i + 1)} = {V[i][f]} × {X[0][i]}"
            case "input" | "latent", (row, column):
                return f"{_FIXED_LABELS[f'{kind}_title']}[{row + 1}, {column + 1}]"
            case "sum" | "sum_of_squares", (row, f):
                power = "" if kind == "sum" else "²"
                return " + ".join(f"{x}{power} × {v[f]}{power}" for x, v in zip(X[row], V, strict=True))
            case "square", (row, f):
                return f"{format_operand(self.values['sum'][row, f])}²"
        sums = zip(self.values["sum"][indices[0]], self.values["sum_of_squares"][indices[0]], strict=True)
        return f"½ ({' + '.join(f'{format_operand(s)}² − {format_number(squares)}' for s, squares in sums)})"

    def build_label(self, tr: Translator, line: int, kind: str, indices: tuple[int, ...]) -> Html:
        grid = self.values["pair"]
        match kind, indices:
            case "i" | "j", (index,):
                return str(index + 1) if index else f"{kind}=1"
            case "triangle_title" | "grid_title" | "diagonal_title", _:
                return tr(kind)
            case "triangle_total" | "grid_total" | "diagonal_total", _:
                terms = {"triangle_total": np.triu(grid, 1), "grid_total": grid}.get(kind, grid.diagonal())
                return tr("total", value=format_number(terms.sum()))
            case "component_title", (f,):
                return tr(kind, f=f + 1)
            case "component_total", (f,):
                return self._format_component_total(line, f)
            case "square_caption", (f,):
                return t"<span><i>s</i><sub>{f + 1}</sub>² = {self.describe_tile('square', (0, f))}</span>"
            case "column_caption" | "diagonal_caption", (f,):
                symbols = t"<i>v</i><sub><i>i</i>,{f + 1}</sub><i>x<sub>i</sub></i>"
                return t"<span>{symbols if kind == 'column_caption' else t'({symbols})²'}</span>"
        return _FIXED_LABELS[kind]

    def _format_component_total(self, line: int, f: int) -> str:
        component, s = self.values["product"][f], format_operand(self.values["sum"][0, f])
        total = {COMPONENTS: format_number(component.sum()), OUTER_PRODUCT: f"{s} × {s}"}.get(line, f"{s}²")
        trace = component.trace()
        return f"{total} − {format_number(trace)} = {format_number(component.sum() - trace)}"

    def format_summary(self, line: int) -> str:
        """Return the interaction term, computed from the tiles of `line`."""
        grid, components = self.values["pair"], self.values["product"]
        if line == DEFINITION:
            expression, value = "", np.triu(grid, 1).sum()
        elif line == SYMMETRY:
            expression = f"½ × {format_number(grid.sum())} − ½ × {format_number(grid.trace())} = "
            value = (grid.sum() - grid.trace()) / 2
        elif line == MATRICES:
            expression, value = f"{self.describe_tile('result', (0, 0))} = ", self.values["result"][0, 0]
        else:
            totals = components.sum(axis=(1, 2)) - components.trace(axis1=1, axis2=2)
            expression, value = f"½ ({' + '.join(map(format_operand, totals))}) = ", totals.sum() / 2
        return f"{expression}{format_number(value, 6)}"
