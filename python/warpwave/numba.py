"""Takes libNVVM's place in Numba."""

from dataclasses import dataclass, field
from typing import Any

from numba.cuda.cudadrv import nvvm

from . import _native
from ._errors import CompileError

__all__ = ["disable", "enable"]


def enable() -> None:
    """Has Numba compile with warpwave from now on. Kernels need `lto=False`."""
    if not isinstance(nvvm._nvvm, _Binding):
        _select(_Binding(nvvm._nvvm))


def disable() -> None:
    """Undoes `enable`."""
    if isinstance(nvvm._nvvm, _Binding):
        _select(nvvm._nvvm.replaced)


def _select(binding: Any) -> None:
    nvvm._nvvm = binding
    # It keeps the binding that it was made with.
    nvvm.NVVM._NVVM__INSTANCE = None


@dataclass
class _Program:
    modules: list[tuple[tuple[str, bytes], bool]] = field(default_factory=list)
    result: bytes = b""


class _Binding:
    """What Numba uses of `cuda.bindings.nvvm`. Errors are raised with their text, so the log stays empty."""

    def __init__(self, replaced: Any) -> None:
        self.replaced = replaced

    def version(self) -> tuple[int, ...]:
        return tuple(_native.NVVM_VERSION)

    def ir_version(self) -> tuple[int, ...]:
        return tuple(_native.NVVM_IR_VERSION)

    def create_program(self) -> _Program:
        return _Program()

    def destroy_program(self, program: _Program | int) -> None:
        if not isinstance(program, _Program):
            self.replaced.destroy_program(program)

    def add_module_to_program(self, program: _Program, content: bytes, size: int, name: str) -> None:
        program.modules.append(((name, bytes(content[:size])), False))

    def lazy_add_module_to_program(self, program: _Program, content: bytes, size: int, name: str) -> None:
        program.modules.append(((name, bytes(content[:size])), True))

    def verify_program(self, program: _Program, count: int, options: list[str]) -> None:
        self._call(program, options[:count], compiles=False)

    def compile_program(self, program: _Program, count: int, options: list[str]) -> None:
        program.result = self._call(program, options[:count], compiles=True) + b"\0"

    def get_compiled_result_size(self, program: _Program) -> int:
        return len(program.result)

    def get_compiled_result(self, program: _Program, buffer: bytearray) -> None:
        buffer[: len(program.result)] = program.result

    def get_program_log_size(self, program: _Program) -> int:
        return 1

    def _call(self, program: _Program, options: list[str], *, compiles: bool) -> bytes:
        try:
            return _native.nvvm(program.modules, options, compiles)
        except _native.Failure as failure:
            raise CompileError(*failure.args) from None
