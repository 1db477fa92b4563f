"""`fm-lab grades`: print the gradebook of a class file as CSV."""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from fm_lab.classroom.assignments import list_assignments
from fm_lab.classroom.gradebook import export_grades
from fm_lab.classroom.store import ClassStore


def run_grades(options: Namespace) -> None:
    with closing(ClassStore(Path(options.file))) as store:
        sys.stdout.buffer.write(export_grades(store, list_assignments(store)))
