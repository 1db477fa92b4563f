"""The class file: one SQLite database, which is all that replicas share."""

import hmac
import os
import queue
import secrets
import sqlite3
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fm_lab.classroom.errors import ClassFileError, ClassRequestError

CLASS_FILE_VARIABLE = "FM_LAB_CLASS_FILE"  # the environment variable that turns class mode on
APPLICATION_ID = int.from_bytes(b"FMLb")
SCHEMA_VERSION = 1
BUSY_TIMEOUT_SECONDS = 10
CHECKPOINT_DELAY_SECONDS = 1

type Operation[T] = Callable[[sqlite3.Connection], T]
type PendingWrite = tuple[Operation[Any], Future[Any]]


class ClassStore:
    """Reads run on the caller's thread. Writes run on one background thread, so no caller waits in fsync.

    With `create`, a missing or empty `path` becomes a new class file. Raises ClassFileError.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        try:
            if create:
                _initialize_file(path)
            path.stat()  # SQLite's own error does not give the cause
            self._reader, self._writer = _connect_database(path), _connect_database(path)
            _check_schema(self._reader, path)
            self.teacher_token, self._secret = self._reader.execute("SELECT * FROM class").fetchone()
        except OSError as error:
            raise ClassFileError(f"cannot open the class file {path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise ClassFileError(f"cannot open the class file {path}: {error}") from None
        # Cookies ignore the port, so two classes on one host need different cookie names.
        self.teacher_cookie_name = f"fm_lab_teacher_{self.derive_key('cookie')[:8]}"
        self.browser_cookie_name = f"fm_lab_browser_{self.derive_key('cookie')[:8]}"
        self._reader_lock = threading.Lock()
        self._pending_writes: queue.Queue[PendingWrite] = queue.Queue()
        self._writer_thread = threading.Thread(target=self._run_writer, name="class-writer", daemon=True)
        self._writer_thread.start()

    def close(self) -> None:
        """Finish the pending writes, and close the file."""
        self._pending_writes.shutdown()
        self._writer_thread.join()
        self._reader.close()
        self._writer.close()

    def derive_key(self, *parts: object) -> str:
        """Return 32 hexadecimal digits that depend on `parts` and cannot be computed without the secret."""
        return hmac.digest(self._secret.encode(), "\n".join(map(str, parts)).encode(), "sha256")[:16].hex()

    def is_teacher_token(self, token: str) -> bool:
        return token.isascii() and hmac.compare_digest(token, self.teacher_token)

    def has_teacher_cookie(self, cookies: Mapping[str, str]) -> bool:
        return self.is_teacher_token(cookies.get(self.teacher_cookie_name, ""))

    def fetch_rows(self, statement: str, *parameters: object) -> list[Any]:
        with self._reader_lock:
            return self._reader.execute(statement, parameters).fetchall()

    def submit_write[T](self, operation: Operation[T]) -> Future[T]:
        """Run `operation` atomically. The future completes once its changes are on the disk."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # a client that disconnects does not cancel its write
        self._pending_writes.put((operation, future))
        return future

    def submit_statements(self, statements: Sequence[str], **parameters: object) -> Future[None]:
        """Run `statements` as one operation, each with the named `parameters`."""

        def execute_statements(connection: sqlite3.Connection) -> None:
            for statement in statements:
                connection.execute(statement, parameters)

        return self.submit_write(execute_statements)

    def _run_writer(self) -> None:
        checkpoint_timeout: float | None = None
        with suppress(queue.ShutDown):
            while True:
                try:
                    batch = [self._pending_writes.get(timeout=checkpoint_timeout)]
                except queue.Empty:
                    # Move the log into the main file, so that a copy of that file alone is complete.
                    with suppress(sqlite3.Error):
                        self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                    checkpoint_timeout = None
                    continue
                batch += [self._pending_writes.get() for _ in range(self._pending_writes.qsize())]
                self._commit_batch(batch)
                checkpoint_timeout = CHECKPOINT_DELAY_SECONDS

    def _commit_batch(self, batch: list[PendingWrite]) -> None:
        """Commit all of `batch` with one fsync. A database error fails every operation in it."""
        try:
            with self._writer:
                self._writer.execute("BEGIN IMMEDIATE")
                outcomes = [self._run_operation(operation) for operation, _ in batch]
        except sqlite3.Error as error:
            status = HTTPStatus.INSUFFICIENT_STORAGE
            outcomes = [ClassRequestError("not_saved", status, cause=str(error)) for _ in batch]
        for (_, future), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

    def _run_operation(self, operation: Operation[Any]) -> Any:
        """Return the result of `operation`, or the exception that it raised after undoing its changes."""
        self._writer.execute("SAVEPOINT operation")  # the commit releases it
        try:
            return operation(self._writer)
        except sqlite3.OperationalError:
            raise
        except Exception as error:
            self._writer.execute("ROLLBACK TO operation")
            return error


def get_class_store() -> ClassStore | None:
    """Return this process's store, or None if class mode is off."""
    path = os.environ.get(CLASS_FILE_VARIABLE)
    return _open_shared_store(path) if path else None


@cache
def _open_shared_store(path: str) -> ClassStore:
    return ClassStore(Path(path), create=True)


def _connect_database(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.resolve().as_uri()}?mode=rw",
        timeout=BUSY_TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
    return connection


def _initialize_file(path: Path) -> None:
    """Create the schema in a missing or empty file. Replicas may call this concurrently."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)  # it holds the teacher's token
    with closing(_connect_database(path)) as connection:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
                # executescript would commit first, and so release the lock.
                for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";"):
                    connection.execute(statement)
                token, secret = secrets.token_hex(16), secrets.token_hex(32)
                connection.execute("INSERT INTO class VALUES (?, ?)", (token, secret))
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        _check_schema(connection, path)
        # SQLite does not wait for this lock. If another replica holds it, that replica sets the mode.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")


def _check_schema(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise ClassFileError(f"{path} is not an FM Lab class file")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
        raise ClassFileError(f"{path} has schema version {version}, which needs a later release of FM Lab")
