"""Daemon threads, forks and other OpenGL contexts. A fault here is a crash or a hang, so each case has a process."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, pathlib, signal, sys, threading, time
import clatter

def world(name="jenga"):
    return clatter.World(clatter.load_scene(name), backend="cpu")

def repeat_in_background(work):
    started = threading.Event()
    def repeat():
        while True:
            started.set()
            work()
    threading.Thread(target=repeat, daemon=True).start()
    started.wait()
    time.sleep(0.1)

def in_child(work, leave=os._exit):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        work()
        leave(0)
    assert os.waitpid(child, 0)[1] == 0
"""


def run(program):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + textwrap.dedent(program)]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (outcome.returncode, outcome.stderr) == (0, "")
    return outcome.stdout


@pytest.mark.parametrize(
    "call",
    [
        "busy.step()",
        "busy.step(10**9)",
        "busy.render(32, 32)",
        "busy.scene()",
        "busy.frame",
        "clatter.load_scene(pathlib.Path('jenga'))",
        "clatter.Batch([clatter.Scene()] * 4, backend='cpu').states()",
    ],
)
def test_the_interpreter_exits_while_daemons_are_in_a_call(call):
    run(f"busy = world()\nfor _ in range(2): repeat_in_background(lambda: {call})")


def test_an_exit_handler_can_still_use_a_world():
    program = "import atexit; atexit.register(lambda: print(w.step(), w.frame)); import clatter; w = clatter.World()"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "None 1\n"


def test_a_child_goes_on_with_the_bits_of_a_threaded_parent():
    run("""
        scenes = [clatter.load_scene("jenga", ["tower.0.levels=3", "world.sleep=false"])] * 8
        batch, ahead = clatter.Batch(scenes, backend="cpu"), clatter.Batch(scenes[:1], backend="cpu", threads=1)
        ahead.step()
        def step_and_compare():
            batch.step()
            assert batch[7].hash() == ahead[0].hash()
        for turn in range(100):
            ahead.step()
            batch.step()
            in_child(step_and_compare, sys.exit if turn % 4 == 0 else os._exit)
    """)


def test_a_child_gets_a_whole_world_while_another_thread_steps_it():
    run("""
        busy = world("jenga-collapse")
        def compare_with_a_new_run():
            again = world("jenga-collapse")
            again.step(busy.frame)
            assert again.hash() == busy.hash()
        repeat_in_background(lambda: busy.step(10**9))
        in_child(compare_with_a_new_run, sys.exit)
    """)


def test_a_child_of_a_process_that_has_drawn_is_told_to_spawn_and_exits():
    printed = run("""
        def draw():
            try:
                print(world().render(32, 32).shape, flush=True)
            except clatter.DeviceError as error:
                print(error, flush=True)
        in_child(draw)
        draw()
        in_child(draw, sys.exit)
    """)
    before, parent, after = printed.splitlines()
    assert before == parent == "(32, 32, 3)"
    assert '"spawn"' in after


def test_drawing_leaves_the_callers_context_current():
    run("""
        from ctypes import CDLL, c_int, c_void_p
        SURFACELESS, VERSION, END = 0x31DD, 0x3098, 0x3038
        egl = CDLL("libEGL.so.1")
        for function in egl.eglGetPlatformDisplay, egl.eglCreateContext, egl.eglGetCurrentContext:
            function.restype = c_void_p
        display = c_void_p(egl.eglGetPlatformDisplay(SURFACELESS, None, None))
        assert egl.eglInitialize(display, None, None)
        mine = egl.eglCreateContext(display, None, None, (c_int * 3)(VERSION, 3, END))
        assert egl.eglMakeCurrent(display, None, None, c_void_p(mine))
        api = egl.eglQueryAPI()
        assert world().render(32, 32).std() > 0
        assert (egl.eglGetCurrentContext(), egl.eglQueryAPI()) == (mine, api)
    """)
