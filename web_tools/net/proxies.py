"""The proxy that the environment names for a URL, as curl reads it."""

import os
import re
from contextlib import suppress
from ipaddress import ip_network
from urllib.request import getproxies_environment

from web_tools.net.addresses import literal_address
from web_tools.net.domains import is_under
from web_tools.net.urls import URL, host_of

_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]+)")


def proxies_in_force() -> dict[str, str]:
    """The proxy variables, by their prefix: `http`, `https`, `all` and `no`."""
    # urllib decodes the whole environment to find them, which is slow on every request.
    return getproxies_environment() if any(map(os.getenv, _VARIABLES)) else {}


def proxy_from_environment(url: URL) -> str | None:
    proxies = proxies_in_force()
    exempt = proxies.get("no", "").lower().replace(",", " ").split()
    if any(_covers(entry, url) for entry in exempt):
        return None
    return proxies.get(url.scheme) or proxies.get("all")


def _covers(entry: str, url: URL) -> bool:
    """Whether one entry of `NO_PROXY` does: `*`, a domain, an address or a range, and any port."""
    if with_port := _HOST_AND_PORT.fullmatch(entry):
        entry, port = with_port.groups()
        if int(port) != (url.port or (443 if url.scheme == "https" else 80)):
            return False
    if entry == "*":
        return True
    host = host_of(url)
    if (address := literal_address(host)) is None:
        return is_under(host, [entry.removeprefix("*").strip(".")])
    with suppress(ValueError):
        return address in ip_network(entry.strip("[]"), strict=False)
    return False
