"""The package's exceptions."""

from typing import Literal

Kind = Literal["input", "options", "fault", "internal"]


class Error(Exception):
    """`str()` gives the whole diagnostic: the place, the cause, and the line or instruction at fault."""

    def __init__(self, kind: Kind, diagnostic: str, message: str, position: tuple[int, int] | None) -> None:
        super().__init__(kind, diagnostic, message, position)
        self.kind = kind
        """Whose fault it is: the input's, the options' or launch's, the kernel's, or warpwave's own."""
        self.message = message
        """The cause alone."""
        self.position = position
        """The line and the column, both from 1, if the error is at a known place in text."""

    def __str__(self) -> str:
        return str(self.args[1])


class CompileError(Error):
    """A module could not be compiled."""


class RunError(Error):
    """A kernel could not be started, or faulted."""
