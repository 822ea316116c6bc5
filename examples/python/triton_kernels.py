"""Four Triton kernels, and a way to compile and run them without a GPU."""

from typing import Any

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import warpwave

TYPES = {"float16": "fp16", "float32": "fp32", "int32": "i32"}


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.int32, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, n: tl.int32, BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * n + column
    row = tl.load(x + at, column < n, other=-float("inf"))
    weights = tl.exp(row - tl.max(row))
    tl.store(out + at, weights / tl.sum(weights), column < n)


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.int32, k: tl.int32, BLOCK: tl.constexpr) -> None:
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, k, 32):
        inner = start + tl.arange(0, 32)
        left = tl.load(a + rows * k + inner[None, :], inner[None, :] < k, other=0.0)
        total = tl.dot(left, tl.load(b + inner[:, None] * n + columns, inner[:, None] < k, other=0.0), total)
    tl.store(out + rows * n + columns, total)


@triton.jit
def attention(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, n: tl.int32, BLOCK: tl.constexpr) -> None:
    """Heads have 32 features. Each block of queries sweeps the keys, and rescales as its maxima grow."""
    own = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))[:, None] * 32 + tl.arange(0, 32)[None, :]
    queries = tl.load(q + own)
    highest = tl.full((BLOCK,), -float("inf"), tl.float32)
    weight, total = tl.zeros((BLOCK,), tl.float32), tl.zeros((BLOCK, 32), tl.float32)
    for start in range(0, n, 32):
        at = (start + tl.arange(0, 32))[:, None] * 32 + tl.arange(0, 32)[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + at))) * 32**-0.5
        higher = tl.maximum(highest, tl.max(scores, 1))
        weights, fade = tl.exp(scores - higher[:, None]), tl.exp(highest - higher)
        total = tl.dot(weights.to(tl.float16), tl.load(v + at), total * fade[:, None])
        highest, weight = higher, weight * fade + tl.sum(weights, 1)
    tl.store(out + own, total / weight[:, None])


def compile_for(cpu: str, kernel: Any, *arguments: Any, block: int) -> Any:
    """What Triton does at a first launch, for `sm_90` or `gfx942` in place of the GPU at hand."""
    if cpu.startswith("sm_"):
        target = GPUTarget("cuda", int(cpu[3:]), 32)
    else:
        target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    types = [("*" if isinstance(it, np.ndarray) else "") + TYPES[it.dtype.name] for it in arguments]
    aligned = {(index,): [["tt.divisibility", 16]] for index, it in enumerate(arguments) if it.ndim or it % 16 == 0}
    signature = dict(zip(kernel.arg_names, [*types, "constexpr"], strict=True))
    return triton.compile(ASTSource(kernel, signature, {"BLOCK": block}, aligned), target=target)


def simulate(compiled: Any, grid: tuple[int, ...], *arguments: Any) -> None:
    """Triton gives each kernel two more pointers, to scratch memory that these do not use."""
    about = compiled.metadata
    code, threads = compiled.asm.get("hsaco") or compiled.asm["ptx"], about.num_warps * about.target.warp_size
    warpwave.run(code, *arguments, None, None, grid=grid, block=threads, shared=about.shared, races=True)
