import sys
import time
import traceback


def wait_until(condition, seconds=5):
    """Wait for what another thread will bring about, and fail if it never does."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def is_running(function):
    """Whether any thread is inside a function of this name."""
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return any(frame.f_code.co_name == function for stack in stacks for frame, _ in stack)
