"""Compiling."""

import json
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Literal

from . import _native
from ._errors import CompileError

Source = str | bytes | bytearray | memoryview | os.PathLike[str]
"""A `str` is the IR itself. A file is named by a path object, such as `pathlib.Path`."""

_ELF_MAGIC = b"\x7fELF"


class Compiled:
    """The result of `compile`."""

    def __init__(self, binary: bytes, report: str, assembly: Callable[[], bytes]) -> None:
        self.binary = binary
        """What the driver loads: PTX, or an AMD code object. With `filetype`, that kind of output."""
        self._report, self._assembly = report, assembly

    @cached_property
    def text(self) -> str:
        """The PTX, or the AMD assembly. For a code object, that is compiled when it is first asked for."""
        return (self._assembly() if self.binary.startswith(_ELF_MAGIC) else self.binary).decode()

    @cached_property
    def report(self) -> dict[str, Any]:
        """What each kernel uses and each stage took, with the keys of `--report=json`."""
        report: dict[str, Any] = json.loads(self._report)
        return report


def compile(
    ir: Source,
    cpu: str | None = None,
    *,
    filetype: Literal["asm", "obj", "hsaco", "llvm"] | None = None,
    optimize: bool = False,
    features: str = "",
    link: Iterable[Source] = (),
    flags: Iterable[str] = (),
    name: str | None = None,
) -> Compiled:
    """Compiles a module of LLVM IR, as text or bitcode, or raises `CompileError`.

    Without `cpu`, the functions' `target-cpu` serves. `optimize` runs a middle end first, in place of `opt -O3`.
    `features` is llc's `-mattr`. From each library in `link`, the module takes the definitions that it lacks. `flags`
    are those of the command line, each with its value in the same word. `name` is what messages call the module.
    """
    if isinstance(flags, str) or isinstance(link, str | bytes | os.PathLike):
        raise TypeError("`flags` and `link` take lists")
    chosen = {"-mcpu": cpu, "-filetype": filetype, "-mattr": features, "--optimize": optimize}
    words = [f"{flag}={value}" for flag, value in chosen.items() if value] + list(flags)
    own_name, content = _read(ir, "<input>")
    module, libraries = (name or own_name, content), [_read(library, "<library>") for library in link]
    binary, report = _compile(module, words, libraries)
    return Compiled(binary, report, _Assembly(module, words, libraries))


def targets() -> list[str]:
    """The processors that `compile` takes."""
    return _native.targets()


def build_key() -> str:
    """Differs between any two builds, for the caches of frameworks."""
    status = os.stat(_native.__file__)
    return f"warpwave_{_native.VERSION.replace('.', '_')}_{status.st_size:x}_{status.st_mtime_ns:x}"


class _Assembly:
    """Compiles a module again, as assembly. Unlike a closure, it can be pickled."""

    def __init__(self, module: tuple[str, bytes], flags: list[str], libraries: list[tuple[str, bytes]]) -> None:
        self._arguments = module, [*flags, "-filetype=asm"], libraries

    def __call__(self) -> bytes:
        return _compile(*self._arguments)[0]


def _compile(module: tuple[str, bytes], flags: list[str], libraries: list[tuple[str, bytes]]) -> tuple[bytes, str]:
    try:
        return _native.compile(module, flags, libraries)
    except _native.Failure as failure:
        raise CompileError(*failure.args) from None


def _read(source: Source, name: str) -> tuple[str, bytes]:
    if isinstance(source, os.PathLike):
        with open(source, "rb") as file:
            return os.fsencode(source).decode(errors="replace"), file.read()
    if not isinstance(source, str | bytes | bytearray | memoryview):
        raise TypeError(f"IR must be text, bytes or a path, not {type(source).__name__}")
    return name, source.encode(errors="surrogateescape") if isinstance(source, str) else bytes(source)
