"""Calls the student's functions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fm_lab.autograder.cases import CheckCase, create_case, decode_arguments
from fm_lab.autograder.marking import (
    CheckFailedError,
    CheckFailure,
    compare_output,
    convert_output,
    convert_parameters,
)
from fm_lab.autograder.oracles import Array, evaluate_rmse

Namespace = dict[str, Any]
DIFFERENCE_STEP = 1e-5


def get_definition(namespace: Namespace, name: str) -> Any:
    if name not in namespace:
        raise CheckFailedError(CheckFailure("undefined", {"name": name}))
    return namespace[name]


def call_case(namespace: Namespace, case: CheckCase) -> Any:
    """Return the function's result. That of `fit_model` comes with the validation RMSE of each epoch."""
    function, arguments = get_definition(namespace, case["function"]), decode_arguments(case)
    if "loss_function" in arguments:
        arguments["loss_function"] = get_definition(namespace, arguments["loss_function"])
    if "rng" in arguments:
        arguments["rng"] = np.random.default_rng(arguments["rng"])
    if "report" not in arguments:
        return function(*arguments.values())
    history: list[float] = []
    validation = decode_arguments(case)["validation"]

    def record_epoch(w0: float, w: Array, V: Array) -> None:
        parameters = convert_parameters("fit_model", (w0, w, V), arguments["n"], arguments["k"])
        history.append(evaluate_rmse(validation, *parameters))

    arguments["report"] = record_epoch
    return {"parameters": function(*arguments.values()), "history": history}


def _encode_output(function: str, output: Any) -> Any:
    """Return JSON values, with None for each number that is not finite."""
    if isinstance(output, dict):
        return {
            "parameters": _encode_output(function, output["parameters"]),
            "history": _encode_array(output["history"]),
        }
    parts = [_encode_array(array) for array in convert_output(function, output)]
    return parts if len(parts) > 1 else parts[0]


def _encode_array(array: Any) -> Any:
    return np.where(np.isfinite(array), np.asarray(array, object), np.array(None)).tolist()


def run_cases(namespace: Namespace, cases: Sequence[CheckCase]) -> list[Any]:
    """Return the argument of `mark_outputs`. The output of a case that raises is None."""
    outputs = []
    for case in cases:
        try:
            with np.errstate(all="ignore"):
                outputs.append(_encode_output(case["function"], call_case(namespace, case)))
        except (Exception, SystemExit):
            outputs.append(None)
    return outputs


def check_finite_differences(namespace: Namespace, case: CheckCase, mistake: str | None = None) -> float:
    """Compare `compute_gradients` with central differences of the student's `compute_objective`.

    Return the largest absolute difference. Raises CheckFailedError, whose failure names `mistake`.
    """

    def estimate_derivative(name: str, index: tuple[int, ...]) -> float:
        objectives = []
        for step in DIFFERENCE_STEP, -DIFFERENCE_STEP:
            parameter = np.array(case["arguments"][name], float)
            parameter[index] += step
            shifted = create_case("compute_objective", **case["arguments"] | {name: parameter})
            objectives.append(float(call_case(namespace, shifted)))
        return (objectives[0] - objectives[1]) / (2 * DIFFERENCE_STEP)

    estimates = []
    for name in "w0", "w", "V":
        shape = np.shape(case["arguments"][name])
        estimates.append(np.reshape([estimate_derivative(name, index) for index in np.ndindex(shape)], shape))
    gradients = convert_output(case["function"], call_case(namespace, case))
    try:
        compare_output(case["function"], gradients, estimates, "finite_difference")
    except CheckFailedError as error:
        raise CheckFailedError(replace(error.failure, case=case, mistake=mistake)) from None
    return max(float(np.abs(a - b).max()) for a, b in zip(gradients, estimates, strict=True))
