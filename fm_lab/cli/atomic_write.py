"""Writing a group of files so that an error or a signal leaves the existing files and no temporary file."""

import os
import secrets
import shutil
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType
from typing import NoReturn

from fm_lab.tables import BadInput

TERMINATION_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def write_files_atomically(
    chunks_by_path: Mapping[Path, Iterable[bytes]], before_replace: Callable[[], None]
) -> None:
    """Write every file under a temporary name, then rename them all. Symbolic links are followed.

    `before_replace` is called between the two steps, and cancels the write by raising an exception.
    """
    temporary_paths: dict[Path, Path] = {}
    with _exit_on_termination(), ExitStack() as cleanup:
        for path, chunks in chunks_by_path.items():
            with _report_write_error(path):
                if is_stream(path):
                    with path.open("wb") as stream:
                        stream.writelines(chunks)
                    continue
                temporary_path = path.resolve().with_name(f".fm-lab-{secrets.token_hex(6)}.tmp")
                cleanup.callback(temporary_path.unlink, missing_ok=True)
                with temporary_path.open("xb") as file:
                    if path.exists():
                        shutil.copymode(path, temporary_path)
                    file.writelines(chunks)
                    file.flush()
                    os.fsync(file.fileno())
                temporary_paths[path] = temporary_path
        before_replace()
        for path, temporary_path in temporary_paths.items():
            with _report_write_error(path):
                temporary_path.replace(path.resolve())


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe or a character device, which is written to rather than replaced."""
    return path.is_fifo() or path.is_char_device()


@contextmanager
def _report_write_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput("not_saved", file=str(path), cause=error.strerror) from None


@contextmanager
def _exit_on_termination() -> Iterator[None]:
    """Raise SystemExit on a termination signal, whose default action would skip the cleanup."""

    def raise_exit(signal_number: int, frame: FrameType | None) -> NoReturn:
        raise SystemExit(128 + signal_number)

    with ExitStack() as restore:
        for number in TERMINATION_SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:  # nohup ignores SIGHUP
                restore.callback(signal.signal, number, signal.signal(number, raise_exit))
        yield
