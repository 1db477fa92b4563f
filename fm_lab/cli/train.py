"""`fm-lab train`: fit a model to a file, save or export it, and print a report."""

import json
from argparse import Namespace

from fm_lab.cli.arguments import get_kind_option, get_training_inputs
from fm_lab.cli.destinations import check_destinations, write_export, write_model
from fm_lab.cli.input_files import check_read_options, get_read_options, read_input
from fm_lab.cli.progress import show_progress
from fm_lab.cli.report import build_report, format_report
from fm_lab.tables import KINDS, BadInput, Table, TableProblem, fit, prepare, read_table, save_model
from fm_lab.tables.fitting import check_solver_options
from fm_lab.tables.io.sparse_text import LABEL_COLUMN
from fm_lab.tables.libfm_export import build_export, check_exportable, format_load_command
from fm_lab.tables.memory import release_unused_memory

SOLVER_OPTIONS = ("solver", "k", "beta", "learning_rate")


def run_train(options: Namespace) -> None:
    solver_options = {name: getattr(options, name) for name in SOLVER_OPTIONS}
    check_solver_options(**solver_options)
    check_destinations(get_training_inputs(options), options.save, options.libfm)

    problem = _load_problem(options)
    if options.libfm:
        check_exportable(problem)
    else:
        problem = problem.drop_cells()
        release_unused_memory()
    result = fit(problem, seed=options.seed, epochs=options.epochs, progress=show_progress, **solver_options)
    show_progress("")

    report = build_report(problem, result)
    if options.save:
        write_model(options.save, save_model(result.model))
    if options.libfm:
        write_export(options.libfm, dict(build_export(problem, result.model)))
        report["libfm_command"] = format_load_command(result.model, options.libfm)
    print(json.dumps(report) if options.json else format_report(report, options.file))


def _load_problem(options: Namespace) -> TableProblem:
    show_progress(f"reading {options.file}")
    expected_columns = [options.target] if options.target else []
    table = read_table(
        read_input(options.file), options.file, expect=expected_columns, **get_read_options(options)
    )
    check_read_options(options, table)
    if table.format == "sparse" and options.target not in (None, LABEL_COLUMN, "1"):
        raise BadInput("unused_option_sparse", file=table.name, option="--target")
    validation, test = (_read_holdout(options, name, table) for name in (options.validation, options.test))
    show_progress(f"encoding {len(table):,} rows")
    kinds = _collect_column_kinds(options, table)
    return prepare(
        table,
        options.target,
        kinds=kinds,
        task=options.task,
        positive=options.positive,
        seed=options.seed,
        split_by=options.split_by,
        validation=validation,
        test=test,
    )


def _read_holdout(options: Namespace, name: str | None, training_table: Table) -> Table | None:
    """Read the file of --validation or --test, if the option was given."""
    if name is None:
        return None
    show_progress(f"reading {name}")
    return read_table(read_input(name), name, expect=training_table.columns, **get_read_options(options))


def _collect_column_kinds(options: Namespace, table: Table) -> dict[str, str]:
    """Return the kind that the options assign to each column. Raise BadInput if a column has two."""
    kinds: dict[str, str] = {}
    for kind in KINDS:
        for argument in getattr(options, kind):
            names = [argument] if table.find_column(argument) else argument.split(",")
            for column in map(table.resolve_column, names):
                if kinds.setdefault(column, kind) != kind:
                    first, second = get_kind_option(kinds[column]), get_kind_option(kind)
                    raise BadInput("conflicting_kinds", column=column, first=first, second=second)
    return kinds
