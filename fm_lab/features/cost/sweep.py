"""The sizes in the chart of multiplication counts: one dimension varies, and the rest are the user's."""

from dataclasses import replace

from fm_lab.features.cost.algorithms import ProblemSize

MIN_NONZEROS = 2  # a row needs two non-zeros to have an interaction


def build_size(n: int, k: int, m: int, zero_percent: int) -> ProblemSize:
    """Return the size of m rows in which `zero_percent` of the n features are 0."""
    nonzeros = max(MIN_NONZEROS, round(n * (1 - zero_percent / 100))) if zero_percent else None
    return ProblemSize(n, k, m, nonzeros)


def sweep_sizes(dimension: str, size: ProblemSize, zero_percent: int) -> dict[int, ProblemSize]:
    """Return the sizes to plot, keyed by their value of `dimension`: "n", "k" or "nonzeros".

    `size` is among them, except that dense rows are not part of a sweep over sparse rows' "nonzeros".
    """
    powers_of_two = [2**exponent for exponent in range(14)]
    if dimension == "n":
        return {n: build_size(n, size.k, size.m, zero_percent) for n in powers_of_two[2:]}
    if dimension == "k":
        return {k: replace(size, k=k) for k in powers_of_two[1:11]}
    nonzero_counts = {count for count in powers_of_two if count < size.n} | {size.nonzeros or 1}
    return {count: replace(size, nonzeros=count) for count in sorted(nonzero_counts)}
