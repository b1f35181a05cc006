"""Stops any connection or lookup that is not for a server that a test opened."""

import sys
from ipaddress import ip_address

open_ports = set()
trips = []


def _is_loopback(host):
    try:
        return ip_address(host.decode() if isinstance(host, bytes) else host).is_loopback
    except ValueError:
        return False


def _watch(event, args):
    if event == "socket.connect":
        target = args[1]
        allowed = not isinstance(target, tuple) or (
            _is_loopback(target[0]) and target[1] in open_ports
        )
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        target = args[0]
        allowed = _is_loopback(target)
    else:
        return
    if not allowed:
        trips.append((event, target))  # clients wrap the exception, so it is recorded too
        raise PermissionError(f"the tests may not reach {target}")


def install():
    sys.addaudithook(_watch)
