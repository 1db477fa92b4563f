"""Train on a file and predict from one. The data page and the command use the same pipeline:

table = read_table(data, "ratings.csv")          # io/: bytes -> columns of text
problem = prepare(table, "rating")               # encoding/: kinds, formats, X and y
result = fit(problem)                            # or run problem.trainer(), then call problem.model(fm)
model = open_model(save_model(result.model), "ratings.fm")
model.predict(table)
"""

from fm_lab.tables.encoding import EncodedRows, Encoding
from fm_lab.tables.encoding.kind_inference import KINDS, InferredKind
from fm_lab.tables.encoding.target import TASKS, Target, guess_target_column
from fm_lab.tables.fitting import (
    BaselineComparison,
    FitResult,
    compare_with_baselines,
    fit,
    fit_mean_baseline,
)
from fm_lab.tables.io.reading import ENCODINGS, read_table
from fm_lab.tables.io.table import Table, as_table
from fm_lab.tables.libfm import format_libfm_model, format_libfm_rows
from fm_lab.tables.limits import COMMAND_LIMITS, PAGE_LIMITS, InputLimits
from fm_lab.tables.model_file import open_model, save_model
from fm_lab.tables.notes import BadInput, Note
from fm_lab.tables.prediction_csv import build_prediction_frame, format_csv
from fm_lab.tables.preparation import prepare
from fm_lab.tables.problem import ProblemSubset, TableProblem
from fm_lab.tables.splitting import Split, split_randomly
from fm_lab.tables.table_model import TableModel
from fm_lab.training.early_stopping import Fit
from fm_lab.training.search import fit_linear

__all__ = [
    "COMMAND_LIMITS",
    "ENCODINGS",
    "KINDS",
    "PAGE_LIMITS",
    "TASKS",
    "BadInput",
    "BaselineComparison",
    "EncodedRows",
    "Encoding",
    "Fit",
    "FitResult",
    "InferredKind",
    "InputLimits",
    "Note",
    "ProblemSubset",
    "Split",
    "Table",
    "TableModel",
    "TableProblem",
    "Target",
    "as_table",
    "build_prediction_frame",
    "compare_with_baselines",
    "fit",
    "fit_linear",
    "fit_mean_baseline",
    "format_csv",
    "format_libfm_model",
    "format_libfm_rows",
    "guess_target_column",
    "open_model",
    "prepare",
    "read_table",
    "save_model",
    "split_randomly",
]
