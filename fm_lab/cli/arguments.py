"""The command's options, and the checks on them that need no file."""

import argparse
import os
from collections.abc import Callable, Sequence
from typing import NoReturn

EXIT_USAGE = 2
STDIN_NAME = "-"
SOLVERS = ("sgd", "adagrad", "adam", "als", "gibbs")
TASKS = ("regression", "classification")
LINKS = ("logistic", "probit")
BINARY_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip", ".xls", ".xlsx", ".parquet")
COLUMN_KIND_HELP = {
    "category": "one feature for each value",
    "number": "one scaled feature",
    "binned": "one feature for each range of values",
    "set": "one feature for each member, as in Comedy|Drama",
    "ignored": "leave the column out",
}


class OneLineErrorParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(EXIT_USAGE, f"{self.prog}: {message} (see --help)\n")


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Return the options, or exit with status 2 if one is invalid or would have no effect."""
    parser = build_parser()
    options = parser.parse_args(arguments)
    if conflict := _find_conflict(options):
        parser.error(conflict)
    return options


def build_parser() -> argparse.ArgumentParser:
    parser = OneLineErrorParser(
        prog="fm-lab", description="Learn Factorization Machines. With no command, it serves the lesson."
    )
    parser.add_argument(
        "--port", type=_make_range_type(int, 1, 65535), metavar="N", help="the port to serve on"
    )
    parser.add_argument("--share", action="store_true", help="serve to the network, for a class")
    parser.add_argument(
        "--class",
        dest="class_file",
        type=_parse_output_name,
        metavar="FILE",
        help="keep polls and assignments in this file; --share alone uses one in your data directory",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command", title="commands")
    summary = "train on a file, and report the test error beside the mean's and the linear model's"
    _add_train_options(commands.add_parser("train", help=summary, description=summary))
    summary = "print a prediction for each row of a file, as CSV"
    _add_predict_options(commands.add_parser("predict", help=summary, description=summary))
    summary = "print the gradebook of a class file, as CSV"
    grades_parser = commands.add_parser("grades", help=summary, description=summary)
    grades_parser.add_argument("file", metavar="FILE", help="the class file, whose path fm-lab prints")
    summary = "download the code lab's Python runtime; needs Node.js and a network"
    commands.add_parser("install-runtime", help=summary, description=summary)
    return parser


def get_kind_option(kind: str) -> str:
    """Return the option that assigns the column kind `kind`."""
    return "--ignore" if kind == "ignored" else f"--{kind}"


def get_training_inputs(options: argparse.Namespace) -> list[str]:
    """Return the names of the files that `fm-lab train` reads."""
    return [name for name in (options.file, options.validation, options.test) if name is not None]


def _add_train_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="delimited text, .xlsx or libSVM-style lines, compressed or not; - for stdin",
    )
    parser.add_argument(
        "--target",
        type=_parse_name,
        metavar="COLUMN",
        help="the column to predict: a name, or a position from 1",
    )
    parser.add_argument(
        "--task", choices=TASKS, help="by default, classification if the target has two values"
    )
    parser.add_argument("--positive", metavar="VALUE", help="the class whose probability is predicted")
    parser.add_argument(
        "--save", type=_parse_output_name, metavar="MODEL", help="save the model to this file"
    )
    parser.add_argument(
        "--libfm",
        type=_parse_output_name,
        metavar="STEM",
        help="write STEM.model, .train, .validation and .test for libFM, and their checksums in .export.json",
    )
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")

    group = parser.add_argument_group("holding rows out (by default, random rows of FILE)")
    group.add_argument("--test", type=_parse_name, metavar="FILE", help="report the error on this file")
    group.add_argument(
        "--validation",
        type=_parse_name,
        metavar="FILE",
        help="choose β, the epoch and the model on this file",
    )
    group.add_argument(
        "--split-by",
        type=_parse_name,
        metavar="COLUMN",
        help="hold out the latest rows by this date or number",
    )

    group = parser.add_argument_group("training")
    group.add_argument("--solver", choices=SOLVERS, help="by default gibbs, or als if that validates better")
    group.add_argument("--k", type=_make_range_type(int, 0, 256), default=8, help="the latent dimension (8)")
    group.add_argument(
        "--seed", type=_make_range_type(int, 0, 2**64), default=0, help="for the split and the solver (0)"
    )
    group.add_argument(
        "--beta",
        type=_make_range_type(float, 0, 1e6),
        help="V's L2 regularization coefficient, not for gibbs; by default, tuned on the validation rows",
    )
    group.add_argument(
        "--learning-rate",
        type=_make_range_type(float, 0, 1e6),
        metavar="RATE",
        help="for sgd, adagrad and adam",
    )
    group.add_argument(
        "--epochs", type=_make_range_type(int, 1, 10**6), metavar="N", help="the maximum number of epochs"
    )

    group = parser.add_argument_group("overriding a column's kind (repeat, or join names by commas)")
    for kind, description in COLUMN_KIND_HELP.items():
        group.add_argument(
            get_kind_option(kind), dest=kind, action="append", default=[], metavar="COLUMN", help=description
        )
    _add_read_options(parser)


def _add_predict_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a model saved by fm-lab train, by the app or by libFM"
    )
    parser.add_argument("file", metavar="FILE", help="the rows, with or without their target; - for stdin")
    parser.add_argument("--task", choices=TASKS, help="for a libFM model; classification requires --link")
    parser.add_argument(
        "--link",
        choices=LINKS,
        help="print a libFM classifier's probabilities: logistic for libFM's SGD and FM Lab's exports, "
        "probit for libFM's ALS",
    )
    parser.add_argument(
        "--output", type=_parse_output_name, metavar="FILE", help="write to this file instead of stdout"
    )
    parser.add_argument("--overwrite", action="store_true", help="let --output replace an existing file")
    parser.add_argument("--keep", action="store_true", help="print the file's own columns too")
    parser.add_argument("--libfm", action="store_true", help="print the rows in libFM's format instead")
    _add_read_options(parser)


def _add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("overriding the detected file format")
    group.add_argument(
        "--encoding", type=_parse_name, metavar="NAME", help="such as utf-8, gbk, cp1252, shift_jis"
    )
    group.add_argument("--separator", type=_parse_separator, metavar="MARK", help="or 'tab'")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether columns have names")
    group.add_argument(
        "--sheet", type=_parse_name, metavar="NAME", help="a workbook's sheet; by default the largest"
    )


def _find_conflict(options: argparse.Namespace) -> str | None:
    """Return the error message for the first pair of options that cannot both take effect."""
    if options.command is None:
        return None
    conflicts = {
        f"--port, --share and --no-browser have no effect with {options.command}": (
            options.port or options.share or options.no_browser
        ),
        f"--class has no effect with {options.command}": options.class_file,
    }
    if options.command == "train":
        names = get_training_inputs(options)
        conflicts |= {
            "--positive has no effect with --task regression": (
                options.positive is not None and options.task == "regression"
            ),
            "--split-by has no effect with both --validation and --test": (
                options.split_by and options.validation and options.test
            ),
            "FILE, --validation and --test must be different files": (
                len(set(map(os.path.realpath, names))) < len(names)
            ),
        }
    elif options.command == "predict":
        conflicts |= {
            "--keep, --task and --link have no effect with --libfm": (
                options.libfm and (options.keep or options.task or options.link)
            ),
            "--link has no effect with --task regression": options.link and options.task == "regression",
            "--overwrite has no effect without --output": options.overwrite and not options.output,
            f"--output is plain text, so its name cannot end in {', '.join(BINARY_SUFFIXES)}": (
                options.output and options.output.lower().endswith(BINARY_SUFFIXES)
            ),
            "MODEL and FILE cannot both be standard input": options.model == options.file == STDIN_NAME,
        }
    return next((message for message, applies in conflicts.items() if applies), None)


def _make_range_type(
    convert: Callable[[str], float], minimum: float, maximum: float
) -> Callable[[str], float]:
    """Return an argparse type that converts its text and checks that it is in [minimum, maximum]."""

    def parse_number(text: str) -> float:
        if not minimum <= (value := convert(text)) <= maximum:
            raise argparse.ArgumentTypeError(f"must be from {minimum:,.0f} to {maximum:,.0f}, not {text}")
        return value

    parse_number.__name__ = convert.__name__  # argparse reports "invalid <__name__> value"
    return parse_number


def _parse_name(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("must not be empty")
    return text


def _parse_separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else _parse_name(text)


def _parse_output_name(text: str) -> str:
    if os.path.basename(text) in ("", os.curdir, os.pardir, STDIN_NAME):
        raise argparse.ArgumentTypeError(f"must end in a file name, not {text!r}")
    return text
