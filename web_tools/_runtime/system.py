"""What this machine offers to worker processes: its cores, and a Python to start."""

import importlib.util
import math
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from web_tools._runtime import greenlets

# All that a worker gets of the environment, which holds the host's secrets.
_PASSED_ON = (
    *("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "TMPDIR", "TEMP"),
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "TESSDATA_PREFIX"),
    *("PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE"),
)
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
# It leaves out the package's `__init__`, which would load the whole client.
_MAIN = """import importlib, sys, types
package = sys.modules["web_tools"] = types.ModuleType("web_tools")
package.__path__, sys.path[:] = sys.argv[2:3], sys.argv[3:]
importlib.import_module(sys.argv[1]).main()"""
_PACKAGE = str(Path(__file__).parents[1])


@cache
def usable_cores() -> int:
    """The cores that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            text = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names)
            quota, period = map(int, text.split())
            return min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def environment_without_secrets(*further: str) -> dict[str, str]:
    """For a child process: the variables that any program needs, and those named."""
    return {name: os.environ[name] for name in (*_PASSED_ON, *further) if name in os.environ}


def start_python(module: str) -> Any:
    """A `Popen` that runs `main()` of one of our modules, with pipes to its input and output."""
    command = [_python(), "-P", "-c", _MAIN, module, _PACKAGE, *map(str, sys.path)]
    return start_piped(command, environment_without_secrets() | _ONE_THREAD)


def start_piped(command: list[str], env: dict[str, str] | None) -> Any:
    """A `Popen` with pipes to its input and output."""
    # In a group of its own, since Ctrl-C is the parent's to handle.
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    else:
        apart = {"process_group": 0}
    return _unpatched_subprocess().Popen(
        command,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=env,
        **apart,
    )


def _python() -> str:
    if getattr(sys, "frozen", False):
        raise OSError("a frozen program has no Python to start")
    if sys.platform == "win32":  # a virtual environment's is a launcher, with another process id
        return str(Path(sys.base_exec_prefix, "python.exe"))
    if Path(sys.executable or "").name.lower().startswith("python"):
        return sys.executable
    # uWSGI and others that embed Python name themselves there.
    return str(Path(sys.exec_prefix, "bin", "python{}.{}".format(*sys.version_info)))


def _unpatched_subprocess() -> Any:
    """gevent's `Popen` works only on the main thread, and its patch disables the original."""
    if subprocess.Popen is greenlets.original("subprocess", "Popen"):
        return subprocess
    spec: Any = subprocess.__spec__
    copy = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(copy)
    return copy
