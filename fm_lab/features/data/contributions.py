"""The decomposition of one prediction into its largest terms."""

from typing import Literal, NamedTuple

import numpy as np

from fm_core import FM, SparseRows
from fm_core.arrays import Indices, Vector

MAX_LINEAR_TERMS, MAX_INTERACTION_TERMS = 6, 7
MAX_NON_ZEROS = 2_000  # the decomposition enumerates every pair of non-zeros

type TermKind = Literal["bias", "linear", "pair"]


class Contribution(NamedTuple):
    """One term, or, if `features` is empty, the bias or the sum of `term_count` smaller terms."""

    kind: TermKind
    features: tuple[int, ...]
    value: float
    term_count: int = 1


def decompose_prediction(fm: FM, x: SparseRows) -> list[Contribution]:
    """Return the bias, and the largest linear and interaction terms with their remainders. They sum to ŷ."""
    terms = fm.terms(x)
    contributions = [Contribution("bias", (), terms.bias)]
    contributions += _select_largest_terms("linear", terms.features[:, None], terms.linear, MAX_LINEAR_TERMS)
    if fm.k > 0:
        contributions += _select_largest_terms("pair", terms.pairs, terms.pair, MAX_INTERACTION_TERMS)
    return contributions


def _select_largest_terms(
    kind: TermKind, features: Indices, values: Vector, max_count: int
) -> list[Contribution]:
    """Return at most `max_count` contributions, the last of which sums any terms that do not fit."""
    order = np.argsort(-np.abs(values), kind="stable")
    largest, remainder = np.split(order, [max_count - 1 if len(order) > max_count else max_count])
    contributions = [Contribution(kind, tuple(features[i].tolist()), float(values[i])) for i in largest]
    if len(remainder):
        contributions.append(Contribution(kind, (), float(values[remainder].sum()), len(remainder)))
    return contributions
