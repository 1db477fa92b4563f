"""Compares the outputs of one function with the expected ones, and names a known mistake."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fm_lab.autograder.cases import EXTREME_SCORE, CheckCase, decode_arguments
from fm_lab.autograder.oracles import ORACLES, Array, build_dense_rows, evaluate_rmse

PARAMETER_NAMES = ("w0", "w", "V")
OUTPUT_NAMES: dict[str, tuple[str, ...]] = {
    "predict_naive": ("y_hat",),
    "predict_batch": ("y_hat",),
    "compute_squared_loss": ("loss", "g"),
    "compute_logistic_loss": ("loss", "g"),
    "compute_objective": ("objective",),
    "compute_gradients": ("grad_w0", "grad_w", "grad_V"),
    "predict_sparse": ("y_hat",),
    "apply_sgd_step": PARAMETER_NAMES,
    "initialize_parameters": PARAMETER_NAMES,
    "fit_model": PARAMETER_NAMES,
    "recommend_movies": ("movies",),
}
TOLERANCE = 1e-5  # relative and absolute; it allows float32 and central differences
MAX_INITIAL_MAGNITUDE = 0.5  # the root mean square of the initial V
MAX_PLANTED_RMSE_RATIO = 0.7  # of the linear model's RMSE
BEST_RMSE_TOLERANCE = 2e-3  # allows early stopping with a minimum improvement


@dataclass(frozen=True)
class CheckFailure:
    """`reason` is a key of `lab.failures`, whose placeholders `values` fills.

    `mistake` is a key of `lab.mistakes`.
    """

    reason: str
    values: dict[str, Any] = field(default_factory=dict)
    mistake: str | None = None
    case: CheckCase | None = None
    expected: Array | None = None
    actual: Array | None = None


class CheckFailedError(Exception):
    def __init__(self, failure: CheckFailure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


def convert_output(function: str, output: Any) -> list[Array]:
    """Return one float array for each of `OUTPUT_NAMES[function]`. Raises CheckFailedError."""
    names = OUTPUT_NAMES[function]
    parts = [output] if len(names) == 1 else output
    try:
        if len(parts) == len(names) and not any(part is None or isinstance(part, str) for part in parts):
            return [np.array(part, float) for part in parts]
    except (TypeError, ValueError, OverflowError):
        pass
    values = {"function": function, "names": ", ".join(names), "type": type(output).__name__}
    raise CheckFailedError(CheckFailure("none" if output is None else "type", values))


def _is_close(actual: Array, expected: Array) -> bool:
    return actual.shape == expected.shape and np.allclose(actual, expected, TOLERANCE, TOLERANCE)


def _check_shapes(function: str, arrays: list[Array], shapes: Sequence[tuple[int, ...]]) -> None:
    for name, array, shape in zip(OUTPUT_NAMES[function], arrays, shapes, strict=True):
        if array.shape != shape:
            values = {"function": function, "name": name, "expected": shape, "actual": array.shape}
            raise CheckFailedError(CheckFailure("shape", values, actual=array))


def compare_output(function: str, output: Any, expected: list[Array], reason: str = "value") -> None:
    """Raise CheckFailedError for the first part of `output` that differs from `expected`."""
    arrays = convert_output(function, output)
    _check_shapes(function, arrays, [array.shape for array in expected])
    for name, actual, expected_array in zip(OUTPUT_NAMES[function], arrays, expected, strict=True):
        if not _is_close(actual, expected_array):
            values = {"function": function, "name": name}
            raise CheckFailedError(CheckFailure(reason, values, expected=expected_array, actual=actual))


def _compute_expected(case: CheckCase, **options: Any) -> list[Array]:
    oracle, _ = ORACLES[case["function"]]
    return convert_output(case["function"], oracle(*decode_arguments(case).values(), **options))


def _identify_mistake(cases: Sequence[CheckCase], outputs: Sequence[Any], name: str) -> str | None:
    """Return the mistake that explains the output `name` in every case, since one case can match by chance.

    Of several such mistakes, it is the one that explains the most of the function's other outputs.
    """
    function = cases[0]["function"]
    index = OUTPUT_NAMES[function].index(name)
    try:
        results = [
            (case, convert_output(function, output))
            for case, output in zip(cases, outputs, strict=False)
            if not _is_extreme(case)
        ]
    except CheckFailedError:
        return None
    match_counts: dict[str, int] = {}
    for mistake, options in ORACLES[function][1]:
        matches = np.ones(len(OUTPUT_NAMES[function]), dtype=bool)
        for case, actual in results:
            matches &= list(map(_is_close, actual, _compute_expected(case, **options)))
            if not matches[index]:
                break
        else:
            match_counts[mistake] = max(match_counts.get(mistake, 0), int(matches.sum()))
    return max(match_counts, key=match_counts.__getitem__, default=None)


def _is_extreme(case: CheckCase) -> bool:
    return EXTREME_SCORE in case["arguments"].get("y_hat", ())


def convert_parameters(function: str, output: Any, n: int, k: int) -> tuple[float, Array, Array]:
    """Return finite w0, w and V of the right shapes. Raises CheckFailedError."""
    w0, w, V = arrays = convert_output(function, output)
    _check_shapes(function, arrays, [(), (n,), (n, k)])
    if not all(np.isfinite(array).all() for array in arrays):
        raise CheckFailedError(CheckFailure("diverged"))
    return float(w0), w, V


def _check_initialization(case: CheckCase, output: Any) -> None:
    *_, V = convert_parameters(case["function"], output, case["arguments"]["n"], case["arguments"]["k"])
    if not np.ptp(V, axis=1).any():
        mistake = "constant_initialization" if V.any() else "zero_initialization"
        raise CheckFailedError(CheckFailure("initialization", mistake=mistake, actual=V))
    if np.sqrt(np.mean(V**2)) > MAX_INITIAL_MAGNITUDE:
        raise CheckFailedError(CheckFailure("initialization", mistake="large_initialization", actual=V))


def _compute_linear_rmse(training: Any, validation: Any, n: int) -> float:
    """One-hot columns span the constant, so least squares needs no intercept."""
    w = np.linalg.lstsq(build_dense_rows(training[0], training[1], n), training[2], rcond=None)[0]
    return evaluate_rmse(validation, 0, w, np.zeros((n, 0)))


def _check_fit(case: CheckCase, output: Any) -> None:
    """`output` holds the returned parameters, and the validation RMSE at each call of `report`."""
    arguments = decode_arguments(case)
    n, rounds, max_epochs = arguments["n"], arguments["early_stopping_rounds"], arguments["max_epochs"]
    try:
        parameters, history = output["parameters"], np.array(output["history"], float).ravel()
    except (TypeError, ValueError, OverflowError, KeyError):
        parameters, history = None, np.zeros(0)
    w0, w, V = convert_parameters(case["function"], parameters, n, arguments["k"])
    rmse = evaluate_rmse(arguments["validation"], w0, w, V)
    if not min(rounds, max_epochs) <= len(history) <= max_epochs + 1:
        raise CheckFailedError(
            CheckFailure("report_count", {"count": len(history), "max_epochs": max_epochs})
        )
    if rounds >= max_epochs:
        limit = MAX_PLANTED_RMSE_RATIO * _compute_linear_rmse(
            arguments["training"], arguments["validation"], n
        )
        if not rmse < limit:
            mistake = None if V.any() else "zero_initialization"
            raise CheckFailedError(CheckFailure("underfit", {"rmse": rmse, "limit": limit}, mistake))
    best_epoch = int(history.argmin()) + 1
    values = {"rmse": rmse, "best": history.min(), "best_epoch": best_epoch, "count": len(history)}
    if len(history) > best_epoch + rounds + 1:
        raise CheckFailedError(CheckFailure("late_stop", values | {"rounds": rounds}))
    if not rmse <= history.min() + BEST_RMSE_TOLERANCE:
        raise CheckFailedError(CheckFailure("not_best", values, "best_not_copied"))


def find_failure(cases: Sequence[CheckCase], outputs: Sequence[Any]) -> CheckFailure | None:
    """Return the failure of the smallest failing case.

    `cases` all call one function. `outputs` may be shorter.
    """
    for case, output in zip(cases, outputs, strict=False):
        function = case["function"]
        try:
            with np.errstate(all="ignore"):
                if function == "initialize_parameters":
                    _check_initialization(case, output)
                elif function == "fit_model":
                    _check_fit(case, output)
                else:
                    compare_output(function, output, _compute_expected(case))
        except CheckFailedError as error:
            failure = replace(error.failure, case=case)
            if function not in ORACLES or failure.reason not in ("value", "shape"):
                return failure
            if _is_extreme(case) and failure.reason == "value":
                return replace(failure, mistake="overflow")
            return replace(failure, mistake=_identify_mistake(cases, outputs, failure.values["name"]))
    return None
