import subprocess
import sys
from pathlib import Path

from tests.rig import isolated


def test_the_browser_with_loopback_alone():
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        Path(__file__).parent,
    ]
    ended = subprocess.run([*isolated.prefix(), *command], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
