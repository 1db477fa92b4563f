"""The position of each element of the proof diagram, at each line of the rewrite.

Every tile has a box at every line. A hidden tile lies on the tile that it splits from or merges into, so a
CSS transition between two lines' boxes shows that step of the proof, in either direction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

DEFINITION, SYMMETRY, COMPONENTS, OUTER_PRODUCT, SQUARE, MATRICES = range(6)  # the indices of REWRITE
MATRIX_ROW_COUNT = 3


class Box(NamedTuple):
    """Fractions of the whole diagram, or of the panel of rank-one component `panel`."""

    x: float
    y: float
    width: float
    height: float
    panel: int | None = None

    def get_cell(self, row: float, column: float, row_span: float = 1, column_span: float = 1) -> Box:
        """Return a cell of the table whose first cell is this box."""
        x, y = self.x + column * self.width, self.y + row * self.height
        return Box(x, y, column_span * self.width, row_span * self.height, self.panel)


class Placement(NamedTuple):
    """`kind` and `indices` identify the element across lines, and select its content in proof_terms.py."""

    kind: str
    indices: tuple[int, ...]
    box: Box
    is_visible: bool = True


@dataclass(frozen=True)
class ProofLayout:
    n: int
    k: int
    line: int

    @property
    def grid(self) -> Box:
        """The first cell of the n × n grid. The lifted diagonal is in column `diagonal_column`."""
        width, height = min(0.13, 0.56 / self.n), min(0.17, 0.68 / self.n)
        center = 0.53 if self.line == DEFINITION else 0.45
        return Box(center - width * self.n / 2, 0.53 - height * self.n / 2, width, height)

    @property
    def diagonal_column(self) -> float:
        return self.n + 0.12 / self.grid.width

    def get_panel_grid(self, f: int) -> Box:
        """Return the first cell of component f. Its vector is in row and column −1."""
        width = min(0.1 if self.k == 1 else 0.16, 0.9 / (self.n + 2.7))
        height = 0.74 / (max(self.n, 3) + 1)
        return Box(0.5 - width * (self.n + 0.7) / 2, 0.5 - height * (self.n - 1) / 2, width, height, f)

    def get_matrix_cells(self) -> dict[str, Box]:
        """Return the first cell of each matrix of the last line: X · V = XV above, the result below."""
        n, k = self.n, self.k
        width, height = min(0.11, 1 / (n + 2 * k + 2)), min(0.11, 0.53 / n)
        upper = Box(0.5 - width * (n / 2 + k + 1), 0.345, width, height)
        lower_width = min(0.14, 1 / (2 * k + 3.5))
        lower = Box(0.5 - lower_width * (k + 1.75), 0.72, lower_width, 0.28 / MATRIX_ROW_COUNT)
        return {
            "input": upper.get_cell(-MATRIX_ROW_COUNT / 2, 0),
            "latent": upper.get_cell(-n / 2, n + 1),
            "sum": upper.get_cell(-MATRIX_ROW_COUNT / 2, n + k + 2),
            "square": lower,
            "sum_of_squares": lower.get_cell(0, k + 1),
            "result": lower.get_cell(0, 2 * k + 2, column_span=1.5),
        }

    def iterate_grid_tiles(self) -> Iterator[Placement]:
        grid, line = self.grid, self.line
        for i, j in product(range(self.n), repeat=2):
            box = grid.get_cell(j, i) if line == DEFINITION and j < i else grid.get_cell(i, j)
            yield Placement("pair", (i, j), box, line == SYMMETRY or (line == DEFINITION and j > i))
        for i in range(self.n):
            box = grid.get_cell(i, i if line == DEFINITION else self.diagonal_column)
            yield Placement("diagonal", (i,), box, line == SYMMETRY)

    def iterate_component_tiles(self, f: int) -> Iterator[Placement]:
        n, line, matrices = self.n, self.line, self.get_matrix_cells()
        is_split = line >= COMPONENTS
        grid = self.get_panel_grid(f) if is_split else self.grid
        square = grid.get_cell(n / 2 - 0.75, n * 0.24, 1.5, n * 0.7)
        for i, j in product(range(n), repeat=2):
            box = square if line >= SQUARE else grid.get_cell(i, j)
            yield Placement("product", (f, i, j), box, line in (COMPONENTS, OUTER_PRODUCT))
        for i in range(n):
            diagonal = grid.get_cell(i, n + 0.7 if is_split else self.diagonal_column)
            column = grid.get_cell(i, -1 if line >= OUTER_PRODUCT else i)
            row = grid.get_cell(-1, i) if line == OUTER_PRODUCT else column
            if line == MATRICES:
                diagonal, column = (matrices[kind].get_cell(0, f) for kind in ("sum_of_squares", "sum"))
            yield Placement("component_diagonal", (f, i), diagonal, COMPONENTS <= line <= SQUARE)
            yield Placement("row", (f, i), row, line == OUTER_PRODUCT)
            yield Placement("column", (f, i), column, line in (OUTER_PRODUCT, SQUARE))
        box = matrices["square"].get_cell(0, f) if line == MATRICES else square
        yield Placement("square", (0, f), box, line >= SQUARE)

    def iterate_matrix_tiles(self) -> Iterator[Placement]:
        """Before the last line, a matrix's rows lie on its first row."""
        is_visible = self.line == MATRICES
        for kind, first_cell in self.get_matrix_cells().items():
            row_count = self.n if kind == "latent" else MATRIX_ROW_COUNT
            column_count = {"input": self.n, "result": 1}.get(kind, self.k)
            for row, column in product(range(row_count), range(column_count)):
                if (kind, row) != ("square", 0):  # that row consists of the components' squares
                    box = first_cell.get_cell(row if is_visible else 0, column)
                    yield Placement(kind, (row, column), box, is_visible)

    def _iterate_index_labels(self, grid: Box, header_height: float) -> Iterator[Placement]:
        for i in range(self.n):
            yield Placement("i", (i,), grid.get_cell(i, -0.75, column_span=0.5))
            yield Placement(
                "j", (i,), grid.get_cell(0, i)._replace(y=grid.y - header_height, height=header_height)
            )

    def _iterate_grid_labels(self) -> Iterator[Placement]:
        n, grid = self.n, self.grid
        yield from self._iterate_index_labels(grid, 0.08)
        tables = {"triangle" if self.line == DEFINITION else "grid": grid.get_cell(0, 0, n, n)}
        if self.line == SYMMETRY:
            tables["diagonal"] = grid.get_cell(0, self.diagonal_column, n)
            yield Placement("half", (), tables["grid"]._replace(x=grid.x - 0.17, width=0.06))
            yield Placement(
                "minus_half", (), tables["diagonal"]._replace(x=tables["diagonal"].x - 0.12, width=0.12)
            )
        else:
            for i in range(n):
                yield from (Placement("empty_cell", (), grid.get_cell(i, j)) for j in range(i + 1))
        for name, box in tables.items():
            yield Placement(f"{name}_title", (), box._replace(y=box.y - 0.18, height=0.1))
            yield Placement(f"{name}_total", (), box._replace(y=box.y + box.height, height=0.12))

    def _iterate_component_labels(self, f: int) -> Iterator[Placement]:
        n, grid = self.n, self.get_panel_grid(f)
        yield Placement("frame", (), Box(0.015, 0.01, 0.97, 0.98, f))
        yield Placement("component_title", (f,), Box(0, 0.015, 1, 0.12, f))
        yield Placement("component_total", (f,), Box(0, 0.87, 1, 0.12, f))
        yield Placement("minus", (), grid.get_cell(0, n, n, 0.7))
        if self.line == COMPONENTS:
            yield from self._iterate_index_labels(grid, min(grid.height, 0.09))
        elif self.line == OUTER_PRODUCT:
            yield Placement("times", (), grid.get_cell(-1, -1))
        else:
            yield Placement("arrow", (), grid.get_cell(0, 0, n, n * 0.24))
            yield Placement("square_caption", (f,), grid.get_cell(n / 2 - 1.75, n * 0.24, 1, n * 0.7))
            yield Placement("column_caption", (f,), grid.get_cell(-1, -1))
            yield Placement("diagonal_caption", (f,), grid.get_cell(-1, n + 0.5))

    def _iterate_matrix_labels(self) -> Iterator[Placement]:
        operators = {"latent": "dot", "sum": "equals", "sum_of_squares": "minus", "result": "arrow"}
        for kind, cell in self.get_matrix_cells().items():
            column_count = {"input": self.n, "result": 1}.get(kind, self.k)
            title = cell.get_cell(0, 0, column_span=column_count)._replace(y=cell.y - 0.08, height=0.08)
            yield Placement(f"{kind}_title", (), title)
            if kind in operators:
                row_count = self.n if kind == "latent" else MATRIX_ROW_COUNT
                gap = 1 / 1.5 if kind == "result" else 1
                yield Placement(operators[kind], (), cell.get_cell(0, -gap, row_count, gap))

    def iterate_labels(self) -> Iterator[Placement]:
        if self.line <= SYMMETRY:
            yield from self._iterate_grid_labels()
        elif self.line == MATRICES:
            yield from self._iterate_matrix_labels()
        else:
            for f in range(self.k):
                yield from self._iterate_component_labels(f)


@cache
def list_tiles(layout: ProofLayout) -> list[Placement]:
    """Return the same tiles in the same order at every line."""
    components = (tile for f in range(layout.k) for tile in layout.iterate_component_tiles(f))
    return [*layout.iterate_grid_tiles(), *components, *layout.iterate_matrix_tiles()]
