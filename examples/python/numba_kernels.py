"""Three Numba kernels, and a way to compile and run them without a GPU."""

import math
from typing import Any

import numpy as np
from numba import cuda, typeof

import warpwave


def saxpy(a: Any, x: Any, y: Any) -> None:
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]


def wave(x: Any, out: Any) -> None:
    i = cuda.grid(1)
    out[i] = math.exp(-x[i] * x[i]) * math.sin(x[i])


def total(x: Any, out: Any) -> None:
    """Sums in warps, then in blocks of two warps, then in the grid."""
    sums = cuda.shared.array(2, np.int32)
    own = x[cuda.grid(1)]
    for distance in (16, 8, 4, 2, 1):
        own += cuda.shfl_down_sync(0xFFFFFFFF, own, distance)
    if cuda.laneid == 0:
        sums[cuda.threadIdx.x // 32] = own
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        cuda.atomic.add(out, 0, sums[0] + sums[1])


def compile_for(kernel: Any, *arguments: Any, **options: Any) -> str:
    ptx: str = cuda.compile_ptx(kernel, tuple(map(typeof, arguments)), cc=(9, 0), **options)[0]
    return ptx


def simulate(ptx: str, *arguments: Any, grid: int, block: int) -> None:
    """Numba passes an array as two unused pointers, its size, that of an item, its data, its shape and its strides."""
    flat: list[Any] = []
    for it in arguments:
        numbers = np.array([it.size, it.itemsize, *it.shape, *it.strides], np.int64)
        flat += [None, None, *numbers[:2], it, *numbers[2:]] if it.ndim else [it]
    warpwave.run(ptx, *flat, grid=grid, block=block, races=True)
