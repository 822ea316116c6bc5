"""Times each framework's whole compilation, with and without warpwave: `python python/benchmarks/frameworks.py`.

Each sample is a new process with empty caches. It counts CPU time from the first compilation on, with that of the
programs that it starts, such as ptxas. Imports are left out. The two sides take turns, and the least time counts.
It needs the tests' packages, LLVM 22, and a release build or `WARPWAVE`.
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import warpwave

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SAMPLES = 5

Work = Callable[[], object]


def triton(cpu: str, is_ours: bool) -> Work:
    import triton_kernels as kernels

    if is_ours:
        warpwave.triton.enable()
    half, single, size = np.zeros(1, np.float16), np.zeros(1, np.float32), np.int32(1024)
    # The first compilation would hash all of Triton's files, which is the same for both.
    sys.modules["triton.runtime.cache"].triton_key()
    return lambda: [
        kernels.compile_for(cpu, kernels.add, single, single, single, size, block=1024),
        kernels.compile_for(cpu, kernels.softmax, single, single, size, block=1024),
        kernels.compile_for(cpu, kernels.matmul, half, half, single, size, size, block=128),
        kernels.compile_for(cpu, kernels.attention, half, half, half, single, size, block=128),
    ]


def numba(is_ours: bool) -> Work:
    import numba_kernels as kernels

    if is_ours:
        warpwave.numba.enable()
    single, whole = np.zeros(1, np.float32), np.zeros(1, np.int32)
    return lambda: [
        kernels.compile_for(kernels.saxpy, np.float32(2), single, single),
        kernels.compile_for(kernels.wave, single, single),
        kernels.compile_for(kernels.total, whole, whole),
    ]


def tinygrad(is_ours: bool) -> Work:
    os.environ.update(DEV="NULL:AMDLLVM:gfx1100", CACHELEVEL="0", PARALLEL="0")
    os.environ.setdefault("LLVM_PATH", str(next(Path("/usr/lib").glob("*/libLLVM.so.22.*"), "")))
    from tinygrad import Tensor

    if is_ours:
        warpwave.tinygrad.enable()
    matrix, image = Tensor.empty(1024, 1024, dtype="half"), Tensor.empty(8, 32, 64, 64)
    return lambda: [
        (matrix @ matrix).realize(),
        image.sin().softmax().realize(),
        image.conv2d(Tensor.empty(32, 32, 3, 3)).gelu().realize(),
    ]


def commands(own: str, ours: str, is_ours: bool) -> Work:
    script = (ours if is_ours else own).replace("EXAMPLES", shlex.quote(str(EXAMPLES)))
    return lambda: subprocess.check_call(["sh", "-ec", script])


CUDA = "clang-22 -x cuda --offload-arch=sm_90 --cuda-feature=+ptx78 -nocudainc -nocudalib EXAMPLES/cuda/histogram.cu"
HIP = "clang-22 -x hip --offload-arch=gfx942 -nogpuinc -nogpulib --no-gpu-bundle-output EXAMPLES/hip/transpose.hip"
DEVICE = "--cuda-device-only -O2 -o k"
RUST = """RUSTC_BOOTSTRAP=1 rustc EXAMPLES/rust/bare.rs --edition 2024 --crate-type cdylib -O --emit=llvm-bc -o k \
    --target nvptx64-nvidia-cuda; llvm-link-22 k -o k; opt-22 -O3 k -o k;"""

FRAMEWORKS: dict[str, Callable[[bool], Work]] = {
    "Triton, sm_90": partial(triton, "sm_90"),
    "Triton, gfx942": partial(triton, "gfx942"),
    "Numba, sm_90": numba,
    "tinygrad, gfx1100": tinygrad,
    "clang, CUDA": partial(commands, f"{CUDA} {DEVICE} -S", f"{CUDA} {DEVICE} -c -emit-llvm; $WARPWAVE k"),
    "clang, HIP": partial(commands, f"{HIP} {DEVICE} -c", f"{HIP} {DEVICE} -c -emit-llvm; $WARPWAVE k -filetype=hsaco"),
    "rustc, sm_80": partial(commands, f"{RUST} llc-22 -mcpu=sm_80 k", f"{RUST} $WARPWAVE -mcpu=sm_80 k"),
}


def cpu_seconds() -> float:
    used = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(it.ru_utime + it.ru_stime for it in used)


def measure_here(name: str, side: str) -> float:
    sys.path.insert(0, str(EXAMPLES / "python"))
    work = FRAMEWORKS[name](side == "ours")
    start = cpu_seconds()
    work()
    return cpu_seconds() - start


def sample(name: str, side: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"TRITON_CACHE_DIR": scratch, "PYTHONWARNINGS": "ignore"}
        environment.setdefault("WARPWAVE", str(EXAMPLES.parent / "target/release/warpwave"))
        command = [sys.executable, os.path.abspath(__file__), name, side]
        return float(subprocess.check_output(command, env=environment, cwd=scratch))


def main() -> None:
    print(f"{'':20}{'own ms':>10}{'warpwave':>10}{'ratio':>8}")
    for name in FRAMEWORKS:
        pairs = [(sample(name, "own"), sample(name, "ours")) for _ in range(SAMPLES)]
        own, ours = map(min, zip(*pairs, strict=True))
        print(f"{name:20}{own * 1e3:10.0f}{ours * 1e3:10.0f}{own / ours:8.2f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(measure_here(*sys.argv[1:]))
    else:
        main()
