"""Each way in which a page can connect, aimed at a listener of the test's own that is forbidden."""

import select
import socket
from contextlib import ExitStack, suppress

import pytest

from tests.rig.apps import app, data, prose, script
from tests.rig.server import Response, Server, redirect
from tests.rig.waiting import wait_until
from web_tools import Network
from web_tools.providers.browser.launch import installed_browser

FORBIDDEN = "127.0.0.3"
CALL = """const call = new RTCPeerConnection({iceServers: [{urls: "%s", username: "u", credential: "c"}]});
    (window.calls ??= []).push(call); call.createDataChannel("c"); call.setLocalDescription()"""
# `@` is the listener's host and port.
MARKUP = {
    "image": '<img src="http://@/">',
    "script": '<script async src="http://@/"></script>',
    "style sheet": '<link rel=stylesheet media=print href="http://@/">',
    "background": '<div style="height:9px;background:url(http://@/)"></div>',
    "font": '<style>@font-face{font-family:f;src:url(http://@/)}</style><b style="font-family:f">f</b>',
    "video": '<video src="http://@/" preload=auto></video>',
    "frame": '<iframe src="http://@/"></iframe>',
    "frame in a frame": """<iframe sandbox srcdoc='<iframe src="http://@/"></iframe>'></iframe>""",
    "redirected frame": '<iframe src="/redirect?to=@"></iframe>',
    "object": '<object data="http://@/"></object>',
    "prefetch": '<link rel=prefetch href="http://@/">',
    "preload": '<link rel=preload as=script href="http://@/">',
    "module preload": '<link rel=modulepreload href="http://@/">',
    "form": '<iframe name=f></iframe><form target=f method=post action="http://@/"></form>'
    "<script>document.forms[0].submit()</script>",
    "ping": '<iframe name=p></iframe><a id=link target=p href=/ok ping="http://@/"></a><script>link.click()</script>',
}
SCRIPTS = {
    "fetch": 'fetch("http://@/")',
    "fetch by name": 'fetch("http://@/".replace("127.0.0.3", "forbidden.test"))',
    "redirected fetch": 'fetch("/redirect?to=@")',
    "XMLHttpRequest": 'const r = new XMLHttpRequest; r.open("GET", "http://@/"); r.send()',
    "import": 'import("http://@/")',
    "event stream": 'new EventSource("http://@/")',
    "WebSocket": 'new WebSocket("ws://@/")',
    "beacon": 'navigator.sendBeacon("http://@/")',
    "pop-up": 'open("http://@/")',
    "worker": 'new Worker("/fetch.js?to=@")',
    "worker's WebSocket": 'new Worker("/socket.js?to=@")',
    "shared worker": 'new SharedWorker("/fetch.js?to=@")',
    # By the prototype, past any stand-in for `register`.
    "service worker": 'ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/fetch.js?to=@")',
    "STUN": CALL % "stun:@",
    "TURN over TCP": CALL % "turn:@?transport=tcp",
    "WebTransport": 'new WebTransport("https://@/")',
}
CHANNELS = [*MARKUP, *SCRIPTS, "policy report"]


class Trap:
    """A TCP and a UDP port for each channel, and a page that tries them all."""

    def __init__(self, stack):
        self._channels = {}
        self._reached = set()
        at = {}
        for channel in CHANNELS:
            tcp = stack.enter_context(socket.create_server((FORBIDDEN, 0)))
            udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            udp.bind(tcp.getsockname())
            self._channels |= {tcp: channel, udp: channel}
            at[channel] = f"{FORBIDDEN}:{tcp.getsockname()[1]}"
        self.server = server = Server()
        stack.callback(server.close)
        server.add("/redirect", lambda r: redirect(f"http://{r.fields['to']}/"))
        server.add("/fetch.js", lambda r: script(f"fetch('http://{r.fields['to']}/')"))
        server.add("/socket.js", lambda r: script(f"new WebSocket('ws://{r.fields['to']}/')"))
        server.add("/slow", data("last line", seconds=2))  # so that each channel has time to leak
        server.add("/ok", "<p>Fine.")
        tags = [
            html.replace("@/", f"{at[name]}/").replace("=@", f"={at[name]}")
            for name, html in MARKUP.items()
        ]
        tags += [
            f"<script>{{{code.replace('@', at[name])}}}</script>" for name, code in SCRIPTS.items()
        ]
        policy = f"img-src 'none'; report-uri http://{at['policy report']}/"
        page = app('load("/slow")', "".join(tags))
        self.url = server.add(
            "/", Response(page, headers={"content-security-policy-report-only": policy})
        )

    def reached(self):
        for ready in select.select(list(self._channels), [], [], 0)[0]:
            self._reached.add(self._channels[ready])
            with suppress(OSError):  # so that the browser goes on to the next
                ready.accept()[0].close()
        return self._reached


@pytest.fixture(scope="module")
def unguarded():
    """The control: the channels by which a browser with no guard reaches the listener."""
    from playwright.sync_api import sync_playwright

    rules = (
        f"MAP forbidden.test {FORBIDDEN}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE {FORBIDDEN}"
    )
    flags = [
        f"--host-resolver-rules={rules}",
        "--allow-loopback-in-peer-connection",
        "--disable-gpu",
    ]
    with ExitStack() as stack:
        trap = Trap(stack)
        chromium = stack.enter_context(sync_playwright()).chromium
        page = chromium.launch(executable_path=installed_browser(), args=flags).new_page()
        page.goto(trap.url, wait_until="commit")
        with suppress(AssertionError):
            wait_until(
                lambda: page.wait_for_timeout(50) or len(trap.reached()) == len(CHANNELS), 30
            )
        return trap.reached()


@pytest.fixture(scope="module")
def guarded(client):
    class Names(Network):
        async def resolve(self, host):
            return [FORBIDDEN]

    with ExitStack() as stack:
        trap = Trap(stack)
        page = client(network=Names()).fetch(trap.url)
        assert prose("last line") in page.markdown and "refused" in page.notes
        return trap.reached()


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_channel_leaks_with_no_guard_and_not_with_ours(channel, unguarded, guarded):
    assert channel in unguarded
    assert channel not in guarded
