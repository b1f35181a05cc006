import time


def wait_until(condition, seconds=5):
    """Wait for what another thread will bring about, and fail if it never does."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
