"""A fast GPU compiler back end: LLVM IR in, PTX or AMD code objects out.

`compile` and `run` release the interpreter's lock and keep no state, so threads may call them at once.
"""

from typing import TYPE_CHECKING, Any

from ._compile import Compiled, compile, targets
from ._errors import CompileError, Error, RunError
from ._native import VERSION as __version__
from ._run import Outcome, run

if TYPE_CHECKING:
    from . import numba as numba
    from . import tinygrad as tinygrad
    from . import triton as triton
else:

    def __getattr__(name: str) -> Any:
        """Imports an integration, and so its framework, when it is first named."""
        if name not in ("numba", "tinygrad", "triton"):
            raise AttributeError(f"module 'warpwave' has no attribute {name!r}")
        return __import__(f"warpwave.{name}", fromlist=[name])


__all__ = ["CompileError", "Compiled", "Error", "Outcome", "RunError", "__version__", "compile", "run", "targets"]
