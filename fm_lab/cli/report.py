"""The report of `fm-lab train`: a JSON-serializable dictionary, and its text form."""

from typing import Any

from fm_lab.cli.input_files import READ_OPTIONS
from fm_lab.cli.progress import measure_display_width
from fm_lab.tables import FitResult, Note, TableProblem
from fm_lab.tables.encoding.target import CLASSIFICATION
from fm_lab.tables.notes import format_single_line

SEPARATOR_NAMES = {",": "commas", "\t": "tabs", ";": "semicolons", " ": "spaces"}
METRIC_NAMES = {"rmse": "RMSE", "log_loss": "log loss", "auc": "AUC"}


def build_report(problem: TableProblem, result: FitResult) -> dict[str, Any]:
    """Return the object that `--json` prints. Its keys are public."""
    table, target = problem.table, problem.target
    classes = {"positive": target.positive, "negative": target.negative}
    return {
        "rows": problem.row_count,
        "task": target.task,
        "target": target.name,
        **(classes if target.task == CLASSIFICATION else {}),
        "test": result.test.model,
        "baselines": {"mean": result.test.mean, "linear": result.test.linear},
        "split": {name: len(getattr(problem, name).y) for name in ("train", "validation", "test")},
        "model": {
            "solver": result.fit.solver,
            "factors": result.fit.fm.k,
            "beta": result.fit.beta,
            "epochs": result.fit.epochs,
            "features": len(problem.encoding),
        },
        "file": {name: getattr(table, name) for name in ("format", *READ_OPTIONS)}
        | {"decimal": problem.decimal_mark},
        "columns": [
            {
                "name": name,
                "kind": kind,
                "features": len(problem.encoding.spans.get(name, ())),
                "why": (guess.reason if kind == guess.kind else Note("why_chosen")).say(),
            }
            for (name, kind), guess in zip(
                problem.kinds.items(), problem.inferred_kinds.values(), strict=True
            )
        ],
        "notes": [{"code": note.code, "text": note.say()} for note in problem.notes + result.notes],
    }


def format_report(report: dict[str, Any], file_name: str) -> str:
    """Return the report as text for a terminal."""
    split = report["split"]
    task = report["task"]
    if "positive" in report:
        task += f"; the positive class is {report['positive']}"
    column_rows = [list(column.values()) for column in report["columns"]]
    paragraphs = [
        [
            format_single_line(f"{file_name}: {_describe_file_format(report['file'])}"),
            f"{report['rows']:,} rows: {split['train']:,} to train, {split['validation']:,} to validate, "
            f"{split['test']:,} to test",
            format_single_line(f"Target: {report['target']} ({task})"),
        ],
        _align_columns([["column", "kind", "features", "why"], *column_rows]),
        _format_metrics_table(report),
        [note["text"] for note in report["notes"]],
    ]
    if command := report.get("libfm_command"):
        paragraphs.append(
            ["To load the export in libFM (add -out FILE for its predictions):", f"  {command}"]
        )
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _describe_file_format(file: dict[str, Any]) -> str:
    if file["format"] == "sparse":
        return "index:value lines"
    properties = ["a workbook"]
    if file["format"] == "delimited":
        separator = SEPARATOR_NAMES.get(file["separator"], f"“{file['separator']}”")
        properties = [f"{file['encoding'].replace('_', '-').upper()} text", f"separated by {separator}"]
    if file["decimal"] == ",":
        properties.append("decimal commas")
    return ", ".join([*properties, "with a header" if file["header"] else "no header"])


def _format_metrics_table(report: dict[str, Any]) -> list[str]:
    model = report["model"]
    beta = "" if model["beta"] is None else f", β = {model['beta']:.2g}"
    model_label = (
        f"FM ({model['solver']}{beta}, epoch {model['epochs']})" if model["factors"] else "model kept"
    )
    metrics_by_label = {
        "mean": report["baselines"]["mean"],
        "linear model": report["baselines"]["linear"],
        model_label: report["test"],
    }
    header = ["on the test rows", *(METRIC_NAMES[name] for name in report["test"])]
    rows = [[label, *map(_format_metric, metrics.values())] for label, metrics in metrics_by_label.items()]
    return _align_columns([header, *rows])


def _format_metric(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if 1e4 <= value < 1e15 else f"{value:#.4g}".rstrip(".")


def _align_columns(rows: list[list[Any]]) -> list[str]:
    """Return one indented line for each row, with the cells left-aligned in columns."""
    text_rows = [[format_single_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(measure_display_width, column)) for column in zip(*text_rows, strict=True)]
    padded_rows = (
        [cell + " " * (width - measure_display_width(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in text_rows
    )
    return ["  " + "  ".join(row).rstrip() for row in padded_rows]
