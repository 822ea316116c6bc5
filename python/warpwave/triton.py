"""Takes over Triton's code generation, for both vendors."""

from collections.abc import Callable
from typing import Any

from triton import knobs

from ._compile import Compiled, build_key, compile

__all__ = ["disable", "enable"]

_Stages = dict[str, Callable[[Any, dict[str, Any]], Any]]


def enable() -> None:
    """Has Triton compile with warpwave from now on. A stage hook that is set already runs after ours."""
    hook = knobs.runtime.add_stages_inspection_hook
    if not isinstance(hook, _Hook):
        knobs.runtime.add_stages_inspection_hook = _Hook(hook)


def disable() -> None:
    """Undoes `enable`."""
    hook = knobs.runtime.add_stages_inspection_hook
    if isinstance(hook, _Hook):
        knobs.runtime.add_stages_inspection_hook = hook.earlier


class _Hook:
    def __init__(self, earlier: Callable[..., Any] | None) -> None:
        self.earlier, self._key = earlier, build_key()

    def __call__(self, *arguments: Any) -> tuple[str, str]:
        """Without arguments, which is at every launch, Triton only asks for what to add to its caches' keys."""
        if arguments:
            backend, stages, options = arguments[:3]
            if "ptx" in stages:
                _replace_nvidia(stages, options, backend.target.arch)
            elif "amdgcn" in stages:
                _replace_amd(stages, options)
        keys = self.earlier(*arguments) if self.earlier else None
        key, digest = keys if keys and not arguments else ("", "")
        return f"{self._key}{key}", f"{self._key}{digest}"


def _compile(ir: str, metadata: dict[str, Any], cpu: str, options: Any, flags: list[str]) -> Compiled:
    fusion = f"-fp-contract={'fast' if options.enable_fp_fusion else 'on'}"
    compiled = compile(ir, cpu, flags=[*flags, fusion], name="<triton llir>")
    (kernel,) = compiled.report["kernels"]
    metadata["name"] = kernel["name"]
    return compiled


def _replace_nvidia(stages: _Stages, options: Any, capability: int) -> None:
    from triton.backends.nvidia.compiler import get_features, get_llvm_flags, sm_arch_from_capability

    def make_ptx(ir: str, metadata: dict[str, Any]) -> str:
        flags = ["-mtriple=nvptx64-nvidia-cuda", f"-mattr={get_features(options, capability)}"]
        flags += [f"-{flag}" for flag in get_llvm_flags()]
        return _compile(ir, metadata, sm_arch_from_capability(capability), options, flags).text

    stages["ptx"] = make_ptx


def _replace_amd(stages: _Stages, options: Any) -> None:
    binaries: dict[str, bytes] = {}
    assemble = stages["hsaco"]

    def make_amdgcn(ir: str, metadata: dict[str, Any]) -> str:
        flags = ["-mtriple=amdgcn-amd-amdhsa", *(["-mattr=+xnack"] if knobs.compilation.enable_asan else [])]
        compiled = _compile(ir, metadata, options.arch, options, flags)
        binaries[compiled.text] = compiled.binary
        return compiled.text

    def make_hsaco(assembly: str, metadata: dict[str, Any]) -> Any:
        """Assembly that the user has put in place of ours goes to Triton's assembler."""
        return binaries.get(assembly) or assemble(assembly, metadata)

    stages["amdgcn"], stages["hsaco"] = make_amdgcn, make_hsaco
