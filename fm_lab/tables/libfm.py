"""libFM's text formats: reading and writing its model file, and writing its data file."""

from array import array
from dataclasses import dataclass, field

import numpy as np

from fm_core import FM, SparseRows
from fm_core.arrays import Matrix, Vector
from fm_lab.tables.cell_patterns import MAX_MAGNITUDE
from fm_lab.tables.encoding import Encoding
from fm_lab.tables.encoding.column_encoders import SparseColumn
from fm_lab.tables.encoding.target import CLASSIFICATION, REGRESSION, Target
from fm_lab.tables.io.sparse_text import FEATURES_COLUMN, LABEL_COLUMN
from fm_lab.tables.limits import InputLimits
from fm_lab.tables.links import LINK_FUNCTIONS
from fm_lab.tables.notes import BadInput
from fm_lab.tables.table_model import TableModel

SECTION_HEADERS = ("#global bias W0", "#unary interactions Wj", "#pairwise interactions Vj,f")
BIAS_HEADER, LINEAR_HEADER, FACTORS_HEADER = SECTION_HEADERS


def get_sparse_column(model: TableModel) -> SparseColumn | None:
    """Return the model's only column if it was trained on a libSVM-style file, and otherwise None."""
    column = model.encoding.columns[0]
    return column if isinstance(column, SparseColumn) else None


def get_factor_count(model: TableModel) -> int:
    """Return the export's k. libFM cannot parse k = 1, so such a V is padded with a zero column."""
    return 2 if model.fm.k == 1 else model.fm.k


def format_libfm_model(model: TableModel, min_feature_count: int = 0) -> str:
    """Return the text of a libFM model file that gives the model's scores, in the target's units.

    A model trained on a table scores its encoded rows. One trained on a libSVM-style file scores that file's
    own indices and values. Zero weights fill unused indices, and extend the model to `min_feature_count`.
    """
    column = get_sparse_column(model)
    fm = _remove_standardization(model.fm, column) if column else model.fm
    indices = column.indices if column else range(fm.n)
    feature_count, factor_count = max(min_feature_count, max(indices) + 1), get_factor_count(model)
    V = np.pad(fm.V, [(0, 0), (0, factor_count - fm.k)])
    weight_lines, factor_lines = ["0"] * feature_count, [" ".join("0" * factor_count)] * feature_count
    for index, weight, factors in zip(indices, fm.w.tolist(), V, strict=True):
        weight_lines[index] = repr(weight)
        factor_lines[index] = " ".join(map(repr, factors.tolist()))
    return "\n".join(
        [BIAS_HEADER, repr(fm.w0), LINEAR_HEADER, *weight_lines, FACTORS_HEADER, *factor_lines, ""]
    )


def _remove_standardization(fm: FM, column: SparseColumn) -> FM:
    """Return the FM that gives on x the score that `fm` gives on (x − center) / scale."""
    centers, scales = np.array(column.centers), np.array(column.scales)
    V = fm.V / scales[:, None]
    # ⟨v_i, v_j⟩(x_i − c_i)(x_j − c_j) contributes −⟨v_i, v_j⟩c_j to w_i, for each j ≠ i.
    other_offsets = centers @ V - centers[:, None] * V
    w = fm.w / scales - (V * other_offsets).sum(axis=1)
    score_at_origin = fm.score([-centers / scales])[0]
    return FM(float(score_at_origin), w, V)


def format_libfm_rows(X: SparseRows, y: Vector | None = None) -> str:
    """Return one `target index:value …` line for each row of X. A missing target is written as 0."""
    targets = np.zeros(len(X)) if y is None else np.nan_to_num(y)
    lines = []
    for row_index, target in enumerate(targets.tolist()):
        indices, values = X.get_row(row_index)
        entries = zip(indices.tolist(), values.tolist(), strict=True)
        features = "".join(f" {index}:{_format_number(value)}" for index, value in entries)
        lines.append(f"{_format_number(target)}{features}\n")
    return "".join(lines)


def _format_number(value: float) -> str:
    return repr(value).removesuffix(".0")


@dataclass
class _ModelSection:
    """The numbers under one header of a model file."""

    column_count: int | None  # for V, None until its first row is parsed
    values: array[float] = field(default_factory=lambda: array("d"))
    blank_line_count: int = 0

    def to_matrix(self) -> Matrix:
        if self.column_count is None:  # with k = 0, libFM writes each row of V as a blank line
            return np.zeros((self.blank_line_count, 0))
        return np.array(self.values).reshape(-1, self.column_count)


def parse_libfm_model(
    data: bytes, name: str, task: str | None, limits: InputLimits, link: str | None = None
) -> TableModel:
    """Parse a libFM model file: the bias, the linear weights and V, of which the first two may be absent.

    The file records neither task nor link function. `link` makes the model a classifier; without it the model
    predicts raw scores.
    """
    text = data.decode("utf-8-sig", errors="replace")
    if not text.lstrip().startswith(SECTION_HEADERS):
        raise BadInput("not_a_model", file=name)
    if link is not None and link not in LINK_FUNCTIONS:
        raise ValueError(f"link must be one of {', '.join(LINK_FUNCTIONS)}, not {link!r}")
    if link and task == REGRESSION:
        raise ValueError(f"link={link!r} requires task={CLASSIFICATION!r}, not {task!r}")
    limits.check_sizes(name, features=text.count("\n") // 2 - 2)
    fm = _parse_parameters(text, name)
    if task == CLASSIFICATION and link is None:
        raise BadInput("needs_link", file=name)
    column = SparseColumn(FEATURES_COLUMN, list(range(fm.n)), [0.0] * fm.n, [1.0] * fm.n, [0] * fm.n)
    target = Target(LABEL_COLUMN, CLASSIFICATION if link else REGRESSION)
    return TableModel(
        fm, Encoding([column]), target, [LABEL_COLUMN, FEATURES_COLUMN], header=False, link=link or "logistic"
    )


def _parse_parameters(text: str, file_name: str) -> FM:
    if not text.endswith(("\n", "\r")):  # the last number may have lost digits
        raise BadInput("libfm_unterminated_line", file=file_name)
    matrices = {header: section.to_matrix() for header, section in _parse_sections(text, file_name).items()}
    if FACTORS_HEADER not in matrices:
        raise BadInput("libfm_missing_factors", file=file_name)
    V = matrices[FACTORS_HEADER]
    w = matrices.get(LINEAR_HEADER, np.zeros(len(V))).ravel()
    bias = matrices.get(BIAS_HEADER, np.zeros(1)).ravel()
    if len(V) < len(w):
        raise BadInput("libfm_missing_rows", file=file_name, count=len(V), expected=len(w))
    if not len(V):
        raise BadInput("libfm_missing_factors", file=file_name)
    if len(bias) != 1 or not len(w) or (V.size and len(V) > len(w)):
        raise BadInput("damaged_model", file=file_name)
    return FM(float(bias[0]), w, V[: len(w)])


def _parse_sections(text: str, file_name: str) -> dict[str, _ModelSection]:
    sections: dict[str, _ModelSection] = {}
    section = _ModelSection(1)  # receives the blank lines before the first header
    for line_number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line in SECTION_HEADERS and line not in sections:
            section = sections[line] = _ModelSection(None if line == FACTORS_HEADER else 1)
        elif not line:
            section.blank_line_count += 1
        else:
            values = _parse_numbers(line)
            section.column_count = section.column_count or len(values)
            if not values or len(values) != section.column_count:
                raise BadInput("bad_libfm_line", file=file_name, row=line_number, value=line)
            section.values.extend(values)
    return sections


def _parse_numbers(line: str) -> list[float]:
    """Return the numbers on a line, or [] if a token is not a number of magnitude below LARGEST."""
    try:
        values = list(map(float, line.split()))
    except ValueError:
        return []
    return values if sum(map(abs, values)) < MAX_MAGNITUDE else []
