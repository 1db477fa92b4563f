"""The target column: a number for regression, or one of two classes for binary classification."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import (
    MISSING_VALUE,
    PLAIN_NUMBER,
    is_numeric_text,
    match_cells,
    sample_cells,
)
from fm_lab.tables.encoding.column_encoders import parse_column
from fm_lab.tables.encoding.format_detection import detect_number_format
from fm_lab.tables.encoding.number_parsing import DecimalMark, NumberFormat, parse_numbers
from fm_lab.tables.encoding.vocabulary import normalize_spelling
from fm_lab.tables.io.table import Table
from fm_lab.tables.notes import BadInput, Note

REGRESSION, CLASSIFICATION = TASKS = ("regression", "classification")
POSITIVE_LABEL = re.compile(
    r"\+|>.*|y|t|yes|true|pos|positive|是|真|对|有|正|ja|oui|s[ií]|wahr|vrai|survived|success|pass(ed)?|win|spam"
)
NEGATIVE_LABEL = re.compile(
    r"-|n|f|no|false|neg|negative|none|nein|non|(no|not|non)[ _-].*|[否假错无负不未没非].*"
)
TARGET_NAMES = (
    "target",
    "label",
    "y",
    "rating",
    "class",
    "survived",
    "click",
    "clicked",
    "price",
    "评分",
    "标签",
)
MAX_LISTED_CLASSES = 8


@dataclass(frozen=True)
class Target:
    name: str
    task: str
    positive: str = ""  # the labels of each class as the file spells them, joined by ", "
    negative: str = ""
    number_format: NumberFormat = field(default_factory=NumberFormat)

    def parse_values(self, table: Table) -> Vector:
        """Return each row's target in a file to predict: ±1 for classes, NaN where missing or unreadable."""
        column = table.find_column(self.name)
        if column is None:
            return np.full(len(table), np.nan)
        if self.task == CLASSIFICATION and not re.fullmatch(f"({PLAIN_NUMBER}(, |$)|…)*", self.positive):
            keys = _normalize_labels(table.frame[column])
            positive, negative = _normalize_labels(pd.Series([self.positive, self.negative]))
            is_one_vs_rest = ", " in self.negative
            is_other_class = ~match_cells(table.frame[column], MISSING_VALUE) & is_one_vs_rest
            return np.select([keys == positive, (keys == negative) | is_other_class], [1.0, -1.0], np.nan)
        y = parse_column(table, column, self.number_format).values
        if self.task == REGRESSION:
            return y
        is_single_label = re.fullmatch(PLAIN_NUMBER, self.positive)  # otherwise libFM's rule applies
        is_positive, is_unknown = y == float(self.positive) if is_single_label else y > 0, np.isnan(y)
        if is_single_label and re.fullmatch(PLAIN_NUMBER, self.negative):
            negative = float(self.negative)
            is_negative = y <= 0 if negative <= 0 < float(self.positive) else y == negative  # 0 and −1 agree
            is_unknown |= ~is_positive & ~is_negative
        return _convert_to_signs(is_positive, is_unknown)


def guess_target_column(table: Table) -> str:
    """Return a column with a usual target's name, a headerless table's only rating column, or the last."""
    if named_column := next(filter(None, map(table.find_column, TARGET_NAMES)), None):
        return named_column
    if not table.header:
        candidates = [name for name in table.columns if 2 <= sample_cells(table.frame[name]).nunique() <= 11]
        if len(candidates) == 1:
            return candidates[0]
    return table.columns[-1]


def infer_target(
    table: Table, name: str, task: str | None, positive: str | None, default_mark: DecimalMark | None
) -> tuple[Target, Vector, list[Note]]:
    """Infer the task and the classes from the training column `name`.

    Returns
    -------
    target : Target
    y : array of shape (len(table),); ±1 for classes, and NaN where the target is missing or unreadable
    notes : the rows that have no usable target
    """
    cells = table.frame[name]
    codes, distinct = pd.factorize(cells)
    labels = pd.Series(distinct)
    is_missing_label = match_cells(labels, MISSING_VALUE)
    if (~is_missing_label).sum() == 1:  # "none" and "some", or "-" and "+", are two classes
        is_missing_label &= ~match_cells(labels, "(?i:none|nil|-)")
    if is_missing_label.all():
        raise BadInput("no_target_values", file=table.name, column=name)
    is_filled = ~is_missing_label[codes]
    notes = [] if is_filled.all() else [Note("no_target", count=int((~is_filled).sum()))]

    is_unreadable = is_filled & ~is_numeric_text(labels)[codes] if task == REGRESSION else is_filled
    if is_numeric_text(sample_cells(cells[is_filled])).mean() > 0.8:
        number_format = detect_number_format(table, name, default_mark)
        numbers = parse_numbers(table, name, number_format)
        is_unreadable = numbers.is_unreadable
        if is_unreadable.sum() < is_filled.sum() / 5:
            if is_unreadable.any():
                row = cells.index[int(is_unreadable.argmax())]
                notes.append(Note("bad_target", count=int(is_unreadable.sum()), row=row, value=cells[row]))
            return *_infer_numeric_target(table, name, numbers.values, task, positive, number_format), notes
    if task == REGRESSION:
        row = cells.index[int(is_unreadable.argmax())]
        raise BadInput("not_numbers", file=table.name, row=row, column=name, value=cells[row])
    target, signs = _infer_text_classes(table, name, labels.mask(is_missing_label), positive)
    return target, signs[codes], notes


def _infer_text_classes(
    table: Table, name: str, labels: pd.Series, positive: str | None
) -> tuple[Target, Vector]:
    """Return the target, and the sign of each of the distinct `labels`, which are NaN where missing."""
    keys = _normalize_labels(labels.fillna("")).mask(labels.isna())
    classes = sorted(
        keys.dropna().unique(),
        key=lambda key: (bool(POSITIVE_LABEL.fullmatch(key)), not NEGATIVE_LABEL.fullmatch(key), key),
    )
    listed_labels = {key: labels[keys == key].iloc[0] for key in classes[:MAX_LISTED_CLASSES]}
    if len(classes) == 1:
        raise BadInput("one_target_value", file=table.name, column=name)
    if positive is None and len(classes) > 2:
        examples = ", ".join(listed_labels.values())
        raise BadInput("many_classes", file=table.name, column=name, count=len(classes), values=examples)
    positive_key = classes[1] if positive is None else _normalize_labels(pd.Series([str(positive)]))[0]
    if positive_key not in classes:
        raise BadInput("no_such_class", file=table.name, column=name, value=positive)
    is_positive = (keys == positive_key).to_numpy()
    negative = ", ".join(label for key, label in listed_labels.items() if key != positive_key)
    target = Target(name, CLASSIFICATION, labels[is_positive].iloc[0], negative)
    return target, _convert_to_signs(is_positive, labels.isna().to_numpy())


def _infer_numeric_target(
    table: Table, name: str, y: Vector, task: str | None, positive: str | None, number_format: NumberFormat
) -> tuple[Target, Vector]:
    values = np.unique(y[~np.isnan(y)])
    if len(values) == 1:
        raise BadInput("one_target_value", file=table.name, column=name)
    if task == REGRESSION or (task is None and positive is None and len(values) > 2):
        return Target(name, REGRESSION, number_format=number_format), y
    if positive is not None:
        is_positive = values == pd.to_numeric(positive, errors="coerce")
        if not is_positive.any():
            raise BadInput("no_such_class", file=table.name, column=name, value=positive)
    elif len(values) == 2:
        is_positive = values == values[1]
    elif table.format == "sparse" and values[0] <= 0 < values[-1]:
        is_positive = values > 0  # libFM's rule
    else:
        examples = _format_classes(values)
        raise BadInput("many_classes", file=table.name, column=name, count=len(values), values=examples)
    positive, negative = _format_classes(values[is_positive]), _format_classes(values[~is_positive])
    signs = _convert_to_signs(np.isin(y, values[is_positive]), np.isnan(y))
    return Target(name, CLASSIFICATION, positive, negative, number_format), signs


def _normalize_labels(labels: pd.Series) -> pd.Series:
    return normalize_spelling(labels).str.casefold().str.removesuffix(".")


def _convert_to_signs(is_positive: NDArray[np.bool_], is_missing: NDArray[np.bool_]) -> Vector:
    return np.where(is_missing, np.nan, np.where(is_positive, 1.0, -1.0))


def _format_classes(values: Vector) -> str:
    listed = ", ".join(f"{value:.15g}" for value in values[:MAX_LISTED_CLASSES])
    return f"{listed}, …" if len(values) > MAX_LISTED_CLASSES else listed
