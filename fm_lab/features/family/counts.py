"""Each model's number of parameters, and its number of multiplications for one row."""

from typing import NamedTuple

from fm_core.derivations import FAST_INTERACTION, MODEL_TERMS
from fm_core.formula import Formula
from fm_lab.features.family.models import MATRIX_FACTORIZATION, POOLED_INTERACTION, WEIGHTED_PAIRS

PARAMETER_COUNTS = {
    "lr": Formula("1 + n"),
    "poly2": Formula("1 + n + n * (n - 1) / 2"),
    "mf": Formula("1 + n + n * k"),
    "fm": Formula("1 + n + n * k"),
    "ffm": Formula("1 + n + n * F * k"),
    "nfm": Formula("1 + n + n * k + (k + 2) * H"),
    "deepfm": Formula("1 + n + n * k + (F * k + 2) * H"),
}


class ModelSize(NamedTuple):
    """n features in F fields, latent dimension k, H hidden units, and p non-zeros in the row."""

    n: int
    F: int
    k: int
    H: int
    p: int


def count_parameters(name: str, size: ModelSize) -> int:
    return round(PARAMETER_COUNTS[name].value(**size._asdict()))


def count_multiplications(name: str, size: ModelSize) -> int:
    """Count the multiplications of the formulas as written, with each sum over the row's p non-zeros."""
    k, p = size.k, size.p
    if name == "mf":
        return MATRIX_FACTORIZATION.multiplications(2, k)
    count = MODEL_TERMS["linear"].multiplications(p, k)
    match name:
        case "poly2":
            count += WEIGHTED_PAIRS.multiplications(p, k)
        case "fm":
            count += FAST_INTERACTION.multiplications(p, k)
        case "ffm":  # an inner product for each pair, as in the FM before the rewrite
            count += MODEL_TERMS["pair"].multiplications(p, k)
        case "nfm":
            count += k * POOLED_INTERACTION.multiplications(p, k) + (k + 1) * size.H
        case "deepfm":  # the field embeddings reuse the FM's products v_if x_i
            count += FAST_INTERACTION.multiplications(p, k) + (size.F * k + 1) * size.H
    return count
