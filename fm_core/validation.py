"""Argument checks. Each returns the converted value, or raises a ValueError that cites `name`."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fm_core.arrays import MAX_INDEX, Indices


def check_finite_array(name: str, data: ArrayLike, ndim: int | None = None) -> NDArray[np.float64]:
    """Return `data` as a finite float64 array, with `ndim` dimensions if that is given."""
    try:
        if np.iscomplexobj(data):
            raise TypeError("it holds complex numbers")
        array = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers with a regular shape: {error}") from None
    if ndim is not None and array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but its shape is {array.shape}")
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        description = "NaN" if np.isnan(array[tuple(index)]) else "infinity"
        raise ValueError(f"{name} must be finite, but {name}{index or ''} is {description}")
    return array


def check_index_array(name: str, data: ArrayLike, limit: int) -> Indices:
    """Return `data` as a vector of integers from 0 to `limit` − 1."""
    array, limit = np.asarray(data), min(limit, MAX_INDEX + 1)
    if array.dtype.kind not in "iu":
        array = check_finite_array(name, array)
        if (array != np.floor(array)).any():
            raise ValueError(f"{name} must hold integers")
    if array.ndim != 1:
        raise ValueError(f"{name} must be 1-dimensional, but its shape is {array.shape}")
    if array.size and (array.min() < 0 or array.max() >= limit):
        invalid = array[(array < 0) | (array >= limit)][0]
        raise ValueError(f"{name} holds {invalid}, which is out of range: it must be from 0 to {limit - 1}")
    return array.astype(np.intp, copy=False)


def check_integer(name: str, value: object, minimum: int) -> int:
    """Return `value` as an int of at least `minimum`."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}")
    return int(value)


def check_non_negative(name: str, value: object) -> float:
    """Return `value` as a finite float of at least 0."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}")
    return float(value)
