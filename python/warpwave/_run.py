"""Running a kernel on a simulator. NumPy is imported late, since a compilation takes less time than that does."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _native
from ._compile import Compiled
from ._errors import RunError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Argument = NDArray[Any] | np.generic | bytes | None
    Extent = SupportsIndex | Sequence[SupportsIndex]


@dataclass(frozen=True)
class Outcome:
    """What a kernel did, besides writing its arrays."""

    printed: str
    instructions: int
    """How many its warps or waves issued."""
    cycles: int | None
    """A model's estimate, if it was asked for."""


def run(
    code: Compiled | str | bytes,
    *arguments: Argument,
    grid: Extent,
    block: Extent,
    kernel: str | None = None,
    shared: int = 0,
    races: bool = False,
    cycles: bool = False,
    max_steps: int = 100_000_000,
) -> Outcome:
    """Runs a kernel of PTX or of a linked AMD code object without a GPU, or raises `RunError`.

    Each parameter takes an array, a NumPy scalar, the `bytes` of an aggregate, or `None` for a null pointer. The kernel
    gets a pointer to its own copy of an array, in C order unless the array is in Fortran's. Once it has finished, the
    elements that it changed are written back. `grid` counts blocks, and `shared` bytes of dynamic shared memory.
    """
    binary = code.binary if isinstance(code, Compiled) else code.encode() if isinstance(code, str) else code
    passed = [_encode(index, argument) for index, argument in enumerate(arguments)]
    settings = {"grid": _extent(grid), "block": _extent(block), "kernel": kernel, "shared": shared}
    settings |= {"races": races, "cycles": cycles, "max_steps": max_steps}
    try:
        results, printed, instructions, estimate = _native.run(binary, settings, passed)
    except _native.Failure as failure:
        raise RunError(*failure.args) from None
    changed: list[tuple[Any, bytes, bytes]] = [
        (array, before, after)
        for array, (before, _), after in zip(arguments, passed, results, strict=True)
        if before != after
    ]
    if not all(array.flags.writeable for array, _, _ in changed):
        raise ValueError("the kernel wrote to a read-only array")
    for change in changed:
        _write_back(*change)
    return Outcome(printed.decode(errors="replace"), instructions, estimate)


def _extent(extent: Extent) -> list[int]:
    sizes = [operator.index(size) for size in (extent if isinstance(extent, Sequence) else [extent])]
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"a grid or a block has 1 to 3 dimensions, not {len(sizes)}")
    return [*sizes, 1, 1][:3]


def _encode(index: int, argument: Argument) -> tuple[bytes, bool]:
    """Its little-endian bytes, and whether it is a buffer."""
    import numpy as np

    if argument is None:
        return bytes(8), False
    if isinstance(argument, bytes):
        return argument, False
    if not isinstance(argument, np.ndarray | np.generic) or argument.dtype.hasobject:
        raise TypeError(
            f"argument {index} is of type {type(argument).__name__}; give an array of numbers, "
            "a NumPy scalar such as np.int32(5), bytes or None"
        )
    little = np.asarray(argument).astype(argument.dtype.newbyteorder("<"), copy=False)
    return little.tobytes("F" if np.isfortran(np.asarray(argument)) else "C"), isinstance(argument, np.ndarray)


def _write_back(array: NDArray[Any], before: bytes, after: bytes) -> None:
    """Only what changed, since two arguments may share memory."""
    import numpy as np

    view = array.T if np.isfortran(array) else array
    old, new = (np.frombuffer(data, np.uint8).reshape(-1, array.itemsize) for data in (before, after))
    values = np.frombuffer(after, array.dtype.newbyteorder("<")).reshape(view.shape)
    np.copyto(view, values, where=(old != new).any(axis=1).reshape(view.shape))
