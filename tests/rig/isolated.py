"""Runs a command with no network but loopback, and not as root, as far as the system allows.

python -m tests.rig.isolated pytest tests/browser

The suite's tripwire cannot see a browser's connections, and a browser's sandbox refuses root.
"""

import os
import shutil
import socket
import subprocess
import sys
from functools import cache

_NOBODY = 65534
_LOOPBACK_UP = "ip link set lo up"
_AS_NOBODY = f"setpriv --reuid={_NOBODY} --regid={_NOBODY} --clear-groups"
_NO_CAPABILITIES = "setpriv --inh-caps=-all --ambient-caps=-all"
# The first that works is taken: how to make the namespace, and whom to run as inside it.
_WAYS = (
    ("unshare --net", _AS_NOBODY),
    (f"unshare --net --map-user={_NOBODY} --map-group={_NOBODY} --keep-caps", _NO_CAPABILITIES),
    ("unshare --net", ""),
    ("", _AS_NOBODY),
)


def is_isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


@cache
def prefix():
    """What to put before a command. Empty where nothing can be done."""
    can_read_all = [sys.executable, "-c", "import os, web_tools; os.listdir(os.getcwd())"]
    for namespace, user in _WAYS if shutil.which("unshare") else ():
        setup = f"PATH=$PATH:/usr/sbin {_LOOPBACK_UP} &&" if namespace else ""
        # Through `env`, since the first program still starts with the rights of before.
        words = [*namespace.split(), "sh", "-c", f'{setup} exec {user} env "$@"', "sh"]
        if subprocess.run([*words, *can_read_all], capture_output=True).returncode == 0:
            return words
    return []


if __name__ == "__main__":
    command = [*prefix(), *sys.argv[1:]]
    os.execvp(command[0], command)
