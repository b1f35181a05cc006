"""Finds a browser and starts it, or says why it cannot start."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from web_tools._runtime.children import as_helpers
from web_tools._runtime.loop import in_thread
from web_tools._runtime.system import environment_without_secrets
from web_tools.errors import ConfigError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_COMMANDS = (
    *("google-chrome-stable", "google-chrome", "chromium", "chromium-browser"),
    *("microsoft-edge-stable", "microsoft-edge"),
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_APPS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_INSTALL = "Install Chrome, Chromium or Edge, or run: playwright install chromium"

# The browser takes only the last such list, so this one replaces Playwright's.
_FEATURES_OFF = (
    # Frames share their page's process, so that one session sees and binds them all.
    *(
        "IsolateOrigins",
        "site-per-process",
        "IsolateSandboxedIframes",
        "OriginKeyedProcessesByDefault",
    ),
    # These would ask for other URLs than the page does.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "Prerender2", "OptimizationHints"),
    *("MediaRouter", "NetworkTimeServiceQuerying", "AutofillServerCommunication", "Translate"),
    *("WebRtcHideLocalIpsWithMdns", "PreconnectToSearch", "AimEnabled"),
    # These only cost time.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    *("LensOverlay", "PaintHolding", "GlobalMediaControls", "RenderDocument"),
)
FLAGS = (
    # Each page has a proxy of its own. What belongs to no page has one that cannot be found.
    "--proxy-server=socks5://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would go around the proxy. Chrome reads the first spelling, its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-site-isolation-trials",
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Nobody looks at the pixels, and few scripts run long enough to repay their optimisation.
    "--force-device-scale-factor=0.5",
    "--js-flags=--disable-optimizing-compilers",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-remote-fonts",
)
# Playwright's defaults that take a protection away.
_UNSAFE_DEFAULTS = (
    "--disable-popup-blocking",
    "--disable-ipc-flooding-protection",
    "--enable-unsafe-swiftshader",
)
_PASSED_ON = ("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_RUNTIME_DIR", "CHROME_DEVEL_SANDBOX")
# Places where nothing can be written: no settings, and no crash report with a page in it.
_NO_HOME = (
    {"HOME": os.devnull, "BREAKPAD_DUMP_LOCATION": "/proc"} if sys.platform == "linux" else {}
)
_LONGEST_TMPDIR = 55  # the browser puts a socket there, whose path may have about 100 bytes
_NO_SANDBOX = re.compile(
    r"sandboxing failed|no usable sandbox|without --no-sandbox|suid sandbox", re.I
)
_LAST_WORDS = re.compile(r"\[err\] (.+)")


@dataclass(frozen=True)
class Launch:
    """All that a browser process is started with. No rule of a client is among it."""

    executable: str | None
    sandbox: bool


async def start_driver() -> "Playwright":
    """Playwright's own process. It closes the browser and removes its files when ours ends."""
    try:
        api = await in_thread(lambda: import_module("playwright.async_api"))
    except ModuleNotFoundError:
        raise ConfigError(
            'The browser needs Playwright. Run: pip install "agent-web-tools[browser]"'
        ) from None
    with as_helpers():
        driver: Playwright = await api.async_playwright().start()
    return driver


async def start_browser(driver: "Playwright", launch: Launch) -> "Browser":
    from playwright.async_api import Error

    executable = _executable(launch.executable, driver.chromium.executable_path)
    try:
        return await driver.chromium.launch(
            executable_path=executable,
            chromium_sandbox=launch.sandbox,
            args=FLAGS,
            ignore_default_args=_UNSAFE_DEFAULTS,
            env={**_environment()},
            handle_sigint=False,
        )
    except Error as error:
        if launch.sandbox and _NO_SANDBOX.search(error.message):
            raise ConfigError(
                "The browser's sandbox cannot start here, as under root or in some containers. "
                "Run as another user, or accept the risk with Browser(sandbox=False)."
            ) from None
        said = (_LAST_WORDS.findall(error.message) or error.message.splitlines()[:1])[-1]
        raise ConfigError(f"{executable} did not start. {_INSTALL}. It said: {said}") from None


def _environment() -> dict[str, str]:
    environment = environment_without_secrets(*_PASSED_ON) | _NO_HOME
    if len(os.fsencode(environment.get("TMPDIR", ""))) > _LONGEST_TMPDIR:
        del environment["TMPDIR"]
    return environment


def installed_browser() -> str | None:
    """The path of this machine's Chrome, Chromium or Edge."""
    folders = filter(None, map(os.getenv, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places = (
        *_COMMANDS,
        *(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS),
        *(str(Path(folder, app)) for folder in folders for app in _WINDOWS_APPS),
    )
    return next(filter(None, map(shutil.which, places)), None)


def _executable(given: str | None, playwrights_own: str) -> str:
    if given:
        if found := shutil.which(os.path.expanduser(given)):  # noqa: PTH111 (never raises)
            return found
        raise ConfigError(f"executable: there is no program at {given}. {_INSTALL}")
    if found := installed_browser() or shutil.which(playwrights_own):
        return found
    raise ConfigError(f"No browser was found. {_INSTALL}")
