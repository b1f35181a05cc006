"""These tests share one browser, and run only where it can reach nothing but loopback.

Elsewhere, `test_in_isolation.py` runs them in such a place. `slow/` runs only when it is named.
"""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.rig import isolated
from web_tools import WebClient
from web_tools.providers import Browser
from web_tools.providers.browser import launch

MUST_MOVE = not isolated.is_isolated() and "unshare" in isolated.prefix()
LAUNCHER = "test_in_isolation.py"

collect_ignore = ["slow"]
if MUST_MOVE:
    collect_ignore += [file for file in Path(__file__).parent.iterdir() if file.name != LAUNCHER]
else:
    collect_ignore.append(LAUNCHER)


@pytest.fixture(autouse=True, scope="module")
def _needs_a_browser(request):
    if not (find_spec("playwright") and launch.installed_browser()):
        pytest.skip("no Chrome, Chromium or Edge is installed, or no Playwright")
    if MUST_MOVE and request.path.name != LAUNCHER:
        pytest.skip("run this with: python -m tests.rig.isolated pytest ...")
    with pytest.MonkeyPatch.context() as patch:
        # Else WebRTC is silent on loopback, and could not be seen to leak.
        patch.setattr(launch, "FLAGS", (*launch.FLAGS, "--allow-loopback-in-peer-connection"))
        yield


@pytest.fixture(scope="session")
def client():
    """Makes clients that may reach 127.0.0.1 alone. Closing one would stop the shared browser."""

    def make(*before, browser=None, **settings):
        fetch = [*before, Browser(sandbox=os.geteuid() != 0, **browser or {})]
        return WebClient(**{"fetch": fetch, "allow_networks": ["127.0.0.1"]} | settings)

    return make
