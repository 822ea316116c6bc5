import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpwave

FILES = {"sm_90": "saxpy.ll", "gfx942": "saxpy.gfx942.ll", "gfx1100": "saxpy.gfx942.ll"}


@pytest.fixture
def saxpy(examples):
    return warpwave.compile(examples / "saxpy.ll", cpu="sm_90")


def run_saxpy(code, x, y, count=None, **more):
    return warpwave.run(code, np.int32(count or y.size), np.float32(2), x, y, grid=2, block=(64, 1), **more)


@pytest.mark.parametrize("cpu", FILES)
def test_text_and_bytes_compile_to_code_that_runs(examples, cpu):
    text = (examples / FILES[cpu]).read_text()
    compiled = warpwave.compile(text, cpu=cpu)
    assert warpwave.compile(text.encode(), cpu=cpu).binary == compiled.binary
    assert (".entry saxpy" if cpu == "sm_90" else ".amdhsa_kernel saxpy") in compiled.text
    assert [kernel["name"] for kernel in compiled.report["kernels"]] == ["saxpy"]
    x, y = np.arange(100, dtype=np.float32), np.ones(100, np.float32)
    outcome = run_saxpy(pickle.loads(pickle.dumps(compiled)), x, y, cycles=True)
    assert (y == 2 * x + 1).all() and outcome.instructions > 0 and outcome.cycles > 0


def test_an_error_names_its_place_and_survives_pickling():
    with pytest.raises(warpwave.CompileError) as raised:
        warpwave.compile("define i32 @f() {\n  ret i32 %x\n}", cpu="sm_90", name="f.ll")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.position) == ("input", (2, 11)) and str(error).startswith("f.ll:2:11: error: ")


@pytest.mark.parametrize("flag", ["-mcpu=sm_9", "-o=x", "--link=x", "--help", "x.ll", "-mattr", "run", "-"])
def test_a_wrong_flag_is_an_error_of_the_options(flag):
    with pytest.raises(warpwave.CompileError) as raised:
        warpwave.compile("", cpu="sm_90", flags=[flag])
    assert raised.value.kind == "options"


def test_libraries_and_the_optimiser_reach_the_code():
    ir = """declare i32 @twice(i32)
        define ptx_kernel void @k(ptr %out) { %n = call i32 @twice(i32 21)  store i32 %n, ptr %out  ret void }"""
    library = "define i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }"
    compiled, out = warpwave.compile(ir, cpu="sm_80", link=[library], optimize=True), np.zeros(1, np.int32)
    warpwave.run(compiled.text, out, grid=1, block=1)
    assert out[0] == 42 and "call" not in compiled.text


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.ones(24, ">f4").reshape(4, 6),
        lambda: np.ones((4, 12), np.float32)[:, ::2],
        lambda: np.ones((4, 6), np.float32, order="F"),
    ],
)
def test_arrays_of_any_layout_get_their_results(saxpy, make):
    x, y = make(), make()
    x[:] = np.arange(24).reshape(4, 6)
    run_saxpy(saxpy, x, y)
    assert (y == 2 * x + 1).all()


def test_an_array_may_be_passed_twice(saxpy):
    x = np.arange(8, dtype=np.float32)
    run_saxpy(saxpy, x, x)
    assert (x == 3 * np.arange(8)).all()


def test_a_fault_or_a_refusal_leaves_the_arrays_alone(saxpy):
    x, y = np.ones(8, np.float32), np.ones(8, np.float32)
    with pytest.raises(warpwave.RunError, match="argument 2") as raised:
        run_saxpy(saxpy, x, y, count=9)
    assert raised.value.kind == "fault"
    with pytest.raises(warpwave.RunError, match="takes 4 arguments, not 1"):
        warpwave.run(saxpy, y, grid=1, block=1)
    with pytest.raises(TypeError, match="np.int32"):
        warpwave.run(saxpy, 8, 2.0, x, y, grid=1, block=8)
    y.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        run_saxpy(saxpy, x, y)
    assert (y == 1).all()


def test_threads_compile_at_once_and_agree(examples):
    text = (examples / "reduce.ll").read_text()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: warpwave.compile(text, cpu="sm_90").binary, range(32)))) == 1


def test_the_interpreter_goes_on_during_a_compilation():
    ir = "".join(f"define i64 @f{index}(i64 %x) {{ %y = udiv i64 {index}, %x  ret i64 %y }}\n" for index in range(300))
    order, interval = [], sys.getswitchinterval()
    worker = threading.Thread(target=lambda: order.append(warpwave.compile(ir, cpu="gfx942") and "compiled"))
    # A thread now runs until it gives the lock up by itself.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        order.append("went on")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["went on", "compiled"]


def test_the_command_is_installed(examples, saxpy):
    command = [sys.executable, "-m", "warpwave"]
    assert subprocess.check_output([*command, examples / "saxpy.ll", "-mcpu=sm_90", "-o", "-"]) == saxpy.binary
    assert subprocess.check_output([*command, "--version"], text=True) == f"warpwave {warpwave.__version__}\n"
    assert subprocess.run([*command, "-mcpu=sm_9"], input=b"", capture_output=True).returncode == 2
