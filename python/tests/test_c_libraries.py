"""The two C libraries, as clients load them. `PREFIX` is where they are installed."""

import ctypes as c
import os

import numpy as np
import pytest

import warpwave

pytestmark = pytest.mark.skipif("PREFIX" not in os.environ, reason="the C libraries are not installed")

KERNEL = b"""
    declare float @ratio(float, float)
    define void @k(float* %out, float %a, float %b) {
      %r = call float @ratio(float %a, float %b)
      %s = fmul float %r, %a
      %t = fadd float %s, %b
      store float %t, float* %out
      ret void
    }
    !nvvm.annotations = !{!0}
    !0 = !{void (float*, float, float)* @k, !"kernel", i32 1}\0"""
RATIO = b"define float @ratio(float %a, float %b) { %r = fdiv float %a, %b  ret float %r }"


def load(name):
    return c.CDLL(os.path.join(os.environ["PREFIX"], "lib", name))


def nvvm(options, modules=(KERNEL, RATIO), lazy=(), step="nvvmCompileProgram"):
    """The status, the PTX and the log."""
    library, program = load("libnvvm.so"), c.c_void_p()
    assert library.nvvmCreateProgram(c.byref(program)) == 0
    for add, texts in [(library.nvvmAddModuleToProgram, modules), (library.nvvmLazyAddModuleToProgram, lazy)]:
        assert all(add(program, text, c.c_size_t(len(text)), None) == 0 for text in texts)
    status = getattr(library, step)(program, len(options), (c.c_char_p * len(options))(*map(str.encode, options)))
    texts = []
    for getter in ("nvvmGetCompiledResult", "nvvmGetProgramLog"):
        size = c.c_size_t()
        assert getattr(library, getter + "Size")(program, c.byref(size)) == 0
        buffer = c.create_string_buffer(b"?" * size.value, size.value)
        assert getattr(library, getter)(program, buffer) == 0 and buffer.raw.endswith(b"\0")
        texts.append(buffer.value.decode())
    assert library.nvvmDestroyProgram(c.byref(program)) == 0 and not program
    return status, *texts


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], [".target sm_52", "div.rn.f32", "fma.rn.f32", ".visible .func"]),
        (["-arch=compute_90a", "-opt=0", "-g"], [".target sm_90a", "call"]),
        (["-ftz=1", "-prec-div=0", "-fma=0", "-maxreg=40"], ["div.full.ftz.f32", "mul.rn.ftz.f32", ".maxnreg 40"]),
    ],
)
def test_nvvm_links_modules_and_follows_its_options(options, expected):
    (status, ptx, log), out = nvvm(options), np.zeros(1, np.float32)
    assert (status, log) == (0, "") and all(text in ptx for text in expected), ptx
    warpwave.run(ptx, out, np.float32(6), np.float32(4), grid=1, block=1)
    assert out[0] == 13


def test_nvvm_takes_from_a_lazy_module_only_what_is_needed():
    status, ptx, _ = nvvm([], [KERNEL], [RATIO + b"define void @unused() { ret void }"])
    assert status == 0 and "div.rn.f32" in ptx and ".func" not in ptx


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ((["-gen-lto"],), 7, "leave out -gen-lto"),
        ((["-ftz=2"],), 7, "`2` is not valid for -ftz"),
        ((["-arch=compute_1"],), 7, "sm_1"),
        (([], []), 8, ""),
        (([], [RATIO, RATIO]), 9, "@ratio is defined in two modules"),
        (([], [KERNEL, b"define"], [], "nvvmVerifyProgram"), 6, "<unnamed>:1:"),
    ],
)
def test_nvvm_gives_a_status_and_a_log(arguments, status, text):
    given, ptx, log = nvvm(*arguments)
    assert (given, ptx) == (status, "") and text in log


def test_null_pointers_are_errors():
    library, other = load("libwarpwave.so"), load("libnvvm.so")
    assert [other.nvvmCompileProgram(None, 0, None), other.nvvmDestroyProgram(None)] == [5, 5]
    library.warpwave_error_text.restype = c.c_char_p
    for name in ("options_flag", "options_link", "compile", "run"):
        function = getattr(library, f"warpwave_{name}")
        function.restype = c.c_void_p
        error = c.c_void_p(function(None, None, None, None, None))
        assert library.warpwave_error_kind(error) == 2 and b"is null" in library.warpwave_error_text(error)
        library.warpwave_error_free(error)
    assert library.warpwave_error_text(None) is None
