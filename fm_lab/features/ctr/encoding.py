"""From a click log's ids to sparse rows: one-hot, with crossed features, or hashed."""

import hashlib
from functools import lru_cache

import numpy as np

from fm_core import SparseRows
from fm_core.arrays import Indices
from fm_core.datasets import build_one_hot_rows
from fm_lab.features.ctr.simulation import FIELD_NAMES, FIELD_PAIRS, ClickLog


def encode_one_hot(log: ClickLog, rows: Indices) -> SparseRows:
    return build_one_hot_rows(log.ids[rows], list(log.field_sizes))


def encode_crosses(log: ClickLog, rows: Indices) -> SparseRows:
    """Add a one-hot field for each pair of fields. A linear model of these rows is Poly2."""
    sizes = log.field_sizes
    crosses = [log.compute_pair_ids(a, b)[rows] for a, b in FIELD_PAIRS]
    cross_sizes = [sizes[a] * sizes[b] for a, b in FIELD_PAIRS]
    return build_one_hot_rows(np.column_stack([log.ids[rows], *crosses]), [*sizes, *cross_sizes])


@lru_cache(maxsize=32)
def assign_buckets(field_sizes: tuple[int, ...], bucket_count: int) -> Indices:
    """Return each feature's bucket, (n,): the hash of a name such as "ad=7", modulo `bucket_count`."""
    names = (
        f"{field}={index}"
        for field, size in zip(FIELD_NAMES, field_sizes, strict=True)
        for index in range(size)
    )
    digests = (hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    return np.array([int.from_bytes(digest) % bucket_count for digest in digests])


def encode_hashed(log: ClickLog, rows: Indices, bucket_count: int) -> SparseRows:
    """Return rows with a column for each bucket. Features that collide within a row are summed."""
    X = encode_one_hot(log, rows)
    columns = assign_buckets(log.field_sizes, bucket_count)[X.columns]
    return SparseRows.from_coo(X.rows, columns, X.values, (len(rows), bucket_count))


def find_collisions(buckets: Indices) -> np.typing.NDArray[np.bool_]:
    """Return whether each feature shares its bucket with another, (n,)."""
    return np.bincount(buckets)[buckets] > 1
