"""A tinygrad device, `SIM`, that runs the objects of the AMD LLVM renderer on warpwave's simulator."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from tinygrad.device import Compiled, Program
from tinygrad.renderer.llvmir import AMDLLVMRenderer
from tinygrad.runtime.ops_python import PythonAllocator

import warpwave


def link(code: bytes) -> bytes:
    """The simulator loads what ROCm does, which is a linked object. Rust comes with LLVM's linker."""
    libraries = subprocess.check_output(["rustc", "--print", "target-libdir"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        unlinked, linked = Path(folder, "kernel.o"), Path(folder, "kernel.hsaco")
        unlinked.write_bytes(code)
        linker = Path(libraries).parent / "bin/rust-lld"
        subprocess.check_call([linker, "-flavor", "gnu", "-shared", "--no-undefined", unlinked, "-o", linked])
        return linked.read_bytes()


class SimProgram(Program):
    def __init__(self, dev: Compiled, obj: Any) -> None:
        self.name, self.code = obj.name, link(obj.lib)

    def __call__(self, *bufs: Any, global_size: Any, local_size: Any, vals: Any = (), **_: Any) -> None:
        arguments: list[Any] = [*(np.frombuffer(buffer, np.uint8) for buffer in bufs), *map(np.int32, vals)]
        warpwave.run(self.code, *arguments, kernel=self.name, grid=global_size, block=local_size, races=True)


class SimDevice(Compiled):
    def __init__(self, device: str) -> None:
        arch = os.environ.get("SIM_ARCH", "gfx1100")
        super().__init__(device, PythonAllocator(self), [AMDLLVMRenderer], SimProgram, arch=arch)


# tinygrad finds a device by the name of its module.
sys.modules["tinygrad.runtime.ops_sim"] = sys.modules[__name__]
