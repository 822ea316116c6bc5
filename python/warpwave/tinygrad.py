"""A compiler for tinygrad's AMD LLVM renderer."""

from typing import Any

from tinygrad.device import CompileError, Compiler
from tinygrad.helpers import amdgpu_disassemble
from tinygrad.runtime.support import compiler_llvm

from . import _errors
from ._compile import build_key, compile

__all__ = ["AMDCompiler", "disable", "enable"]

_OWN_COMPILER = compiler_llvm.AMDLLVMCompiler


class AMDCompiler(Compiler):
    """Optimises and compiles the renderer's IR to the unlinked object that tinygrad's loader reads."""

    def __init__(self, arch: str) -> None:
        self.arch = arch
        super().__init__(f"compile_{build_key()}_{arch}")

    def __reduce__(self) -> tuple[Any, ...]:
        return AMDCompiler, (self.arch,)

    def compile(self, src: str) -> bytes:
        try:
            return compile(src, self.arch, filetype="obj", optimize=True, features="+cumode").binary
        except _errors.CompileError as error:
            raise CompileError(str(error)) from error

    def disassemble(self, lib: bytes) -> None:
        amdgpu_disassemble(lib)


def enable() -> None:
    """Gives `AMDCompiler` to each `AMDLLVMRenderer` that is made from now on."""
    vars(compiler_llvm)["AMDLLVMCompiler"] = AMDCompiler


def disable() -> None:
    """Undoes `enable`."""
    vars(compiler_llvm)["AMDLLVMCompiler"] = _OWN_COMPILER
