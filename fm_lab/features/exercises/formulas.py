"""Parses the catalog's formulas, and substitutes the lesson's formulas into exercise texts."""

import re
from functools import cache

from fm_core import derivations
from fm_core.formula import Formula

SQUARED_GRADIENT_FORMULAS = {line.key: line.formula for line in derivations.LOSS_GRADIENTS["squared"]}
TRIPLE_FORMULAS = {line.key: line.formula for line in derivations.TRIPLES}

# Exercise texts refer to these as <name>, so that each formula is defined once.
FORMULA_PLACEHOLDERS = {
    "model": derivations.MODEL,
    "dot": derivations.DOT_PRODUCT,
    "pair": derivations.MODEL_TERMS["pair"],
    "whole_grid": derivations.ALL_PAIRS_SUM,
    "fast": derivations.FAST_INTERACTION,
    "s": derivations.S,
    "triples": TRIPLE_FORMULAS["definition"],
    "sigmoid": derivations.SIGMOID,
    "squared": derivations.LOSSES["squared"],
    "logistic": derivations.LOSSES["logistic"],
    "logistic_multiplier": derivations.LOSS_DERIVATIVES["logistic"],
    "penalty": derivations.PENALTY,
    "slope": derivations.SCORE_DERIVATIVES["v"],
    "gradient": SQUARED_GRADIENT_FORMULAS["multiplier"],
    "update": derivations.UPDATE,
}


def expand_placeholders(template: str) -> str:
    """Replace each <name> of `FORMULA_PLACEHOLDERS` with the formula's LaTeX."""
    pattern = f"<({'|'.join(FORMULA_PLACEHOLDERS)})>"
    return re.sub(pattern, lambda match: FORMULA_PLACEHOLDERS[match[1]].latex, template)


@cache
def to_formula(source: Formula | str) -> Formula:
    """Parse a formula of the catalog. The memo is unbounded, so `source` must not be user input."""
    return Formula(source) if isinstance(source, str) else source


def get_lines_before(derivation: derivations.Derivation, key: str) -> derivations.Derivation:
    """Return the lines of `derivation` that precede the one named `key`."""
    return derivation[: [line.key for line in derivation].index(key)]
