"""Factorization Machines in plain NumPy: the model, its losses and gradients, and five ways to train it."""

from fm_core.formula import Formula, FormulaError
from fm_core.gradients import Gradient, gradient, numeric_gradient, objective, penalty, score_gradient
from fm_core.losses import LOGISTIC, SQUARED, Loss, sigmoid
from fm_core.metrics import auc, log_loss, rmse, roc_curve
from fm_core.model import FM, Terms, pair_term, pair_term_naive
from fm_core.solvers.base import Diverged
from fm_core.sparse import SparseRows
from fm_core.training import GRADIENT_SOLVERS, SOLVERS, Trainer

__all__ = [
    "FM",
    "GRADIENT_SOLVERS",
    "LOGISTIC",
    "SOLVERS",
    "SQUARED",
    "Diverged",
    "Formula",
    "FormulaError",
    "Gradient",
    "Loss",
    "SparseRows",
    "Terms",
    "Trainer",
    "auc",
    "gradient",
    "log_loss",
    "numeric_gradient",
    "objective",
    "pair_term",
    "pair_term_naive",
    "penalty",
    "rmse",
    "roc_curve",
    "score_gradient",
    "sigmoid",
]
