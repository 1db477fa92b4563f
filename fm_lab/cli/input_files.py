"""Reading the files named on the command line."""

import os
import sys
from argparse import Namespace
from typing import Any

from fm_lab.cli.arguments import STDIN_NAME
from fm_lab.tables import COMMAND_LIMITS, BadInput, Table

READ_OPTIONS = ("encoding", "separator", "decimal", "header", "sheet")


def read_input(name: str) -> bytes:
    """Return the contents of the file `name`, or of standard input if `name` is "-"."""
    with sys.stdin.buffer if name == STDIN_NAME else open(name, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        COMMAND_LIMITS.check_sizes(name, bytes=size)
        return file.read() if size else file.read(COMMAND_LIMITS.bytes + 1)  # a pipe reports size 0


def get_read_options(options: Namespace) -> dict[str, Any]:
    """Return the keyword arguments for `read_table`."""
    return {name: getattr(options, name) for name in READ_OPTIONS}


def check_read_options(options: Namespace, table: Table) -> None:
    """Raise BadInput if an option was given that the format of `table` ignores."""
    is_sparse, is_workbook = table.format == "sparse", table.format == "workbook"
    is_ignored_by_option = {
        "--sheet": options.sheet and not is_workbook,
        "--encoding": options.encoding and is_workbook,
        "--separator": options.separator and (is_workbook or is_sparse),
        "--decimal": options.decimal == "," and is_sparse,
        "--header": options.header and is_sparse,
    }
    for option, is_ignored in is_ignored_by_option.items():
        if is_ignored:
            raise BadInput(f"unused_option_{table.format}", file=table.name, option=option)
