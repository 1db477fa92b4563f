"""Conversion of a subcommand's exceptions to one line on standard error and an exit status."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable

from fm_lab.classroom.errors import ClassFileError
from fm_lab.cli.arguments import EXIT_USAGE
from fm_lab.cli.progress import show_progress
from fm_lab.tables import BadInput

EXIT_BAD_INPUT = 1
# The options that resolve each error.
OPTIONS_BY_ERROR_CODE = {
    "needs_target": "--target",
    "no_column_no_header": "--header, --separator",
    "unknown_encoding": "--encoding",
    "wrong_encoding": "--encoding",
    "unclear_decimal": "--decimal",
    "conflicting_decimal": "--decimal",
    "not_times": "--split-by",
    "few_times": "--split-by",
    "no_time_column": "--split-by",
    "split_by_target": "--split-by",
    "one_early_target_value": "--split-by",
    "many_classes": "--positive",
    "no_features": "--separator, --category",
    "beta_with_gibbs": "--beta, --solver",
    "beta_without_factors": "--beta, --k",
    "unused_learning_rate": "--learning-rate, --solver",
    "needs_link": "--link",
    "unused_link": "--link",
    "libfm_index_too_large": "--libfm",
    "libfm_offset_too_large": "--libfm",
}
# Errors that the options cause whatever the file contains.
USAGE_ERROR_CODES = {"beta_with_gibbs", "beta_without_factors", "unused_learning_rate"}


def run_reporting_errors(command: Callable[[Namespace], None], options: Namespace) -> int:
    """Run `command(options)` with UTF-8 output, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    exit_status = EXIT_BAD_INPUT
    try:
        command(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `fm-lab predict … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except BadInput as error:
        related_options = OPTIONS_BY_ERROR_CODE.get(error.note.code)
        message = f"{error} (See {related_options}.)" if related_options else str(error)
        if error.note.code in USAGE_ERROR_CODES:
            exit_status = EXIT_USAGE
    except ClassFileError as error:
        message = f"{error}."
    except OSError as error:
        message = f"{error.filename or 'output'}: {error.strerror}."
    except MemoryError:
        message = f"{options.file}: there is not enough memory for this file."
    else:
        return 0
    show_progress("")
    print(f"fm-lab: {message}", file=sys.stderr)
    return exit_status
