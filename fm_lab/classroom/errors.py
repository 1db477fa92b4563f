"""The exceptions of class mode."""

from http import HTTPStatus


class ClassFileError(Exception):
    """The class file cannot be opened. The message is for the terminal."""


class ClassRequestError(Exception):
    """A request is refused. `code` is a key of `[errors]` in classroom.toml, which `values` fill."""

    def __init__(self, code: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST, **values: object) -> None:
        super().__init__(code)
        self.code, self.status, self.values = code, status, values
