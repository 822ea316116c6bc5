import os
import pickle
import struct

import numpy as np
import pytest

os.environ.update(CACHELEVEL="0", DEV="SIM", PARALLEL="0")

import tinygrad_device  # noqa: E402
from tinygrad import Device, Tensor  # noqa: E402
from tinygrad.device import CompileError  # noqa: E402
from tinygrad.runtime.support.elf import elf_loader  # noqa: E402

import warpwave  # noqa: E402

CPUS = ["gfx1100", "gfx942", "gfx1201"]
R_AMDGPU_REL64 = 5
random = np.random.default_rng(1).standard_normal


def check_that_tinygrad_loads(code):
    """Its runtime finds the code through the descriptor at the start of `.rodata`, and knows one relocation."""
    image, sections, relocations = elf_loader(code)
    starts = {section.name: section.header.sh_addr for section in sections}
    for place, symbol, kind, addend in relocations:
        assert kind == R_AMDGPU_REL64
        struct.pack_into("<q", image, place, symbol - place + addend)
    entry = starts[".rodata"] + struct.unpack_from("<q", image, starts[".rodata"] + 16)[0]
    assert entry % 256 == 0 and 0 <= entry - starts[".text"] < next(
        len(it.content) for it in sections if it.name == ".text"
    )


@pytest.fixture(params=CPUS)
def tensor(request, monkeypatch):
    monkeypatch.setenv("SIM_ARCH", request.param)
    link = tinygrad_device.link
    monkeypatch.setattr(tinygrad_device, "link", lambda code: check_that_tinygrad_loads(code) or link(code))
    warpwave.tinygrad.enable()
    device = f"SIM:{CPUS.index(request.param) + 1}"
    assert isinstance(Device[device].compiler, warpwave.tinygrad.AMDCompiler)
    assert Device[device].compiler.arch == request.param
    yield lambda array: Tensor(array, device=device)
    warpwave.tinygrad.disable()


def test_elements_and_reductions(tensor):
    x = random((8, 96), np.float32)
    weights = np.exp(np.sin(x))
    np.testing.assert_allclose(tensor(x).sin().softmax().numpy(), weights / weights.sum(1, keepdims=True), rtol=1e-5)


def test_a_product_on_the_matrix_cores(tensor):
    a, b = np.float16(random((2, 32, 32)))
    product = tensor(a).matmul(tensor(b), dtype="float32").numpy()
    np.testing.assert_allclose(product, np.float32(a) @ np.float32(b), atol=1e-4)


def test_the_compiler_pickles_and_raises_tinygrads_error():
    compiler = pickle.loads(pickle.dumps(warpwave.tinygrad.AMDCompiler("gfx1100")))
    with pytest.raises(CompileError, match="1:1: error"):
        compiler.compile("nonsense")
