import numpy as np
import pytest
import triton_kernels as kernels
from triton import knobs
from triton._C.libtriton import llvm

import warpwave

every_cpu = pytest.mark.parametrize("cpu", ["sm_80", "sm_90", "gfx942", "gfx1100"])
random = np.random.default_rng(1).standard_normal


@pytest.fixture(autouse=True)
def enabled(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    warpwave.triton.enable()
    yield
    warpwave.triton.disable()


def launch(cpu, kernel, grid, *arguments, block):
    compiled = kernels.compile_for(cpu, kernel, *arguments, block=block)
    assert "warpwave" in (compiled.asm.get("amdgcn") or compiled.asm["ptx"])
    kernels.simulate(compiled, grid, *arguments)


def softmax(scores):
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


@every_cpu
def test_add(cpu):
    x, y, out = random((3, 1000), np.float32)
    launch(cpu, kernels.add, (4,), x, y, out, np.int32(1000), block=256)
    assert (out == x + y).all()


@every_cpu
def test_softmax(cpu):
    x, out = random((2, 3, 200), np.float32)
    launch(cpu, kernels.softmax, (3,), x, out, np.int32(200), block=256)
    np.testing.assert_allclose(out, softmax(x), rtol=1e-5)


@every_cpu
def test_matmul(cpu):
    a, b, out = np.float16(random((64, 80))), np.float16(random((80, 128))), np.zeros((64, 128), np.float32)
    launch(cpu, kernels.matmul, (1, 2), a, b, out, np.int32(128), np.int32(80), block=64)
    np.testing.assert_allclose(out, np.float32(a) @ np.float32(b), atol=1e-4)


@every_cpu
def test_attention(cpu):
    (q, k, v), out = np.float16(random((3, 128, 32))), np.zeros((128, 32), np.float32)
    launch(cpu, kernels.attention, (2,), q, k, v, out, np.int32(128), block=64)
    np.testing.assert_allclose(out, softmax(np.float32(q) @ np.float32(k).T / 32**0.5) @ v, atol=2e-3)


@pytest.mark.parametrize("cpu", ["sm_90", "gfx942"])
def test_a_fault_names_the_line_of_python(cpu):
    x = np.ones(100, np.float32)
    line = kernels.add.fn.__code__.co_firstlineno + 3
    with pytest.raises(warpwave.RunError, match=f"triton_kernels.py:{line}"):
        launch(cpu, kernels.add, (1,), x, x, x, np.int32(101), block=256)


@pytest.mark.parametrize("cpu", ["sm_90", "gfx942"])
def test_the_bitcode_of_llvm_24_is_read(cpu):
    x, y, out = random((3, 200), np.float32)
    compiled = kernels.compile_for(cpu, kernels.add, x, y, out, np.int32(200), block=256)
    bitcode = llvm.to_bitcode(compiled.asm["llir"], False)
    threads = compiled.metadata.num_warps * compiled.metadata.target.warp_size
    warpwave.run(warpwave.compile(bitcode, cpu), x, y, out, np.int32(200), None, None, grid=1, block=threads)
    assert bitcode.startswith(b"BC") and (out == x + y).all()


def test_the_cache_keeps_the_two_compilers_apart_and_an_earlier_hook_still_runs():
    arguments, calls = (*np.ones((3, 16), np.float32), np.int32(16)), []

    def is_ours():
        return "warpwave" in kernels.compile_for("sm_80", kernels.add, *arguments, block=128).asm["ptx"]

    assert is_ours()
    warpwave.triton.disable()
    assert not is_ours()
    knobs.runtime.add_stages_inspection_hook = lambda *given: calls.append(len(given)) or ("key", "hash")
    warpwave.triton.enable()
    warpwave.triton.enable()
    assert is_ours() and calls == [0, 5]
    knobs.runtime.add_stages_inspection_hook = None
