"""Evidence that a column of whole numbers holds identifiers. Without any, it holds amounts."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import match_cells, sample_cells
from fm_lab.tables.encoding.target_statistics import (
    assign_bins,
    compute_group_sum_of_squares,
    compute_linear_sum_of_squares,
    compute_significant_gain,
    compute_value_gain,
)
from fm_lab.tables.io.table import Table

ID_NAME = re.compile(
    r"(?:^|[ _.-])(?:id|[uigps]id|key|code|zip|sku|isbn(?:[ _-]?1[03])?|ean|upc)$"
    r"|(?:^|[ _.-])(?:user|item|movie|film|product|customer|store|shop)$"
    r"|(?:user|item|movie|film|product|customer|passenger|order|book|song|store|shop)id$|^id[ _]|:token$"
    r"|(?:zip|post|bar|stock)code$|[^ -~]id$|(?:编号|序号|代码|编码|学号|邮编|用户|商品|物品|电影)$"
)
AMOUNT_NAME = re.compile(
    r"(?<![a-z])(?:age|years?|count|n|num|price|amount|area|size|weight|height|income|quantity|duration)"
    r"(?![a-z])|年龄|年份|数量|次数|价格|金额|面积|收入|时长"
)
INTEGER = r"-?[0-9]+(?:[,. ][0-9]{3})*(?:[.,]00?)?"
UNIX_TIME_RANGE = (3e8, 2.5e9)  # in seconds: the years 1979 to 2049
MAX_RATING_LEVELS = 11
MIN_TREND_R_SQUARED = 0.1


def has_id_name(name: str) -> bool:
    return bool(ID_NAME.search(name.casefold()) or re.search("[a-z]I[dD]$", name))


def has_id_syntax(name: str, sample: pd.Series) -> bool:
    """Return whether the name or the spelling of a numeric-looking column marks it as identifiers."""
    if match_cells(sample, f"{INTEGER}|[0-9A-Za-z]+").mean() <= 0.9:
        return False
    if has_id_name(name):
        return True
    lengths = sample.str.len()
    is_fixed_width = lengths.min() == lengths.max()
    zero_padded_share = match_cells(sample, "0[0-9]+[A-Z]?").mean()
    has_check_letters = lengths.min() >= 6 and 0 < match_cells(sample, "[0-9]+[A-Za-z]").mean() < 0.5
    if zero_padded_share > 0.05 or (is_fixed_width and (zero_padded_share > 0 or has_check_letters)):
        return True
    long_integers = sample[match_cells(sample, "[0-9]{16,}")]  # float64 cannot hold their digits
    return 2 * len(long_integers) > len(sample) and not is_unix_time(long_integers.to_numpy(dtype=float))


def is_unix_time(x: Vector) -> bool:
    """Return whether all of x are plausible Unix times in seconds, milli-, micro- or nanoseconds."""
    low, high = UNIX_TIME_RANGE
    return any(low * scale < x.min() and x.max() < high * scale for scale in (1, 1e3, 1e6, 1e9))


def has_id_statistics(table: Table, name: str, x: Vector, y: Vector) -> bool:
    """Return whether the whole numbers x of column `name` behave as identifiers, given the targets y."""
    values, groups = np.unique(x, return_inverse=True)
    is_mostly_zero = 2 * np.count_nonzero(x) < len(x)
    if len(values) < 3 or values[0] < 0 or is_mostly_zero or AMOUNT_NAME.search(name.casefold()):
        return False
    ranks = _compute_ranks(y)
    linear = compute_linear_sum_of_squares(x, ranks)
    if _is_rating_key(table, name, y, has_trend=linear > MIN_TREND_R_SQUARED * float(ranks.var()) * len(x)):
        return True
    min_mean_count = 8 if is_unix_time(x) else 1.5  # the events of one visit share their timestamp
    if len(x) < min_mean_count * len(values):
        return False

    # Identifiers differ from their neighbors in the target as much as from distant values. Amounts do not.
    bin_gain, bin_count, residuals = _fit_bins(x, ranks)
    id_gain_ratio = (len(values) - bin_count) / max(bin_count - 1, 1)  # expected if the order is arbitrary
    min_gain_ratio = 0.5 if linear > 0.8 * bin_gain else min(0.5, id_gain_ratio / 4)
    return compute_value_gain(groups, residuals) > min_gain_ratio * bin_gain


def find_matrix_indices(features: pd.DataFrame, y: Vector, categories: list[str]) -> list[str]:
    """Return the columns that are the indices of a matrix or tensor listed as `i, j, value`.

    Such columns may affect y only through their interaction, which `has_id_statistics` cannot detect.

    Parameters
    ----------
    features : the training rows of every column except the target
    y : the targets of those rows
    categories : the columns already inferred to be categories
    """
    ranks, indices = _compute_ranks(y), {}
    for name in features.columns:
        if AMOUNT_NAME.search(name.casefold()) or not match_cells(features[name], "[0-9]{1,9}").all():
            continue
        x = features[name].astype("float64[pyarrow]").to_numpy(dtype=float)
        distinct_count = len(np.unique(x))
        is_enumeration = x.min() <= 1 and distinct_count > max(2, 0.9 * float(x.max()))
        is_uniform = x.std() > 0.24 * np.ptp(x)  # the ratio is 0.29 for a uniform distribution
        if is_enumeration and (name in categories or (is_uniform and not _fit_bins(x, ranks)[0])):
            indices[name] = x - x.mean()
    products = (compute_linear_sum_of_squares(a * b, ranks) for a, b in combinations(indices.values(), 2))
    is_bilinear = any(explained > MIN_TREND_R_SQUARED * ranks.var() * len(y) for explained in products)
    return list(indices) if len(indices) >= 2 and not is_bilinear else []


def _compute_ranks(y: Vector) -> Vector:
    """Return the percentile ranks of y, in which an outlier has no more weight than another row."""
    return pd.Series(y).rank(pct=True).to_numpy(dtype=np.float64)


def _fit_bins(x: Vector, y: Vector) -> tuple[float, int, Vector]:
    """Return the significant gain of predicting y by the bins of x, the bin count, and the residuals."""
    bins = np.unique(assign_bins(x), return_inverse=True)[1]
    residuals = y - (np.bincount(bins, y) / np.bincount(bins))[bins]
    bin_count = int(bins.max()) + 1
    gain = compute_significant_gain(
        compute_group_sum_of_squares(bins, y), bin_count - 1, float(residuals.var())
    )
    return gain, bin_count, residuals


def _is_rating_key(table: Table, name: str, y: Vector, has_trend: bool) -> bool:
    """Return whether `name` is the user or the item of MovieLens's headerless user, item, rating[, time]."""
    if table.header or len(table.columns) not in (3, 4) or name not in table.columns[:2]:
        return False
    user, item, rating, *times = (sample_cells(table.frame[column]) for column in table.columns)
    if not all(len(cells) and match_cells(cells, "[0-9]+").all() for cells in (user, item, *times)):
        return False
    if rating.nunique() > MAX_RATING_LEVELS:
        return False
    if times:
        return is_unix_time(times[0].to_numpy(dtype=float))
    return 2 < len(np.unique(y)) <= MAX_RATING_LEVELS and not has_trend
