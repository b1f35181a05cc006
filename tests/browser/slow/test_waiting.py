"""Pages that make it hard to tell when they are done."""

import base64
import hashlib
import time
from typing import NamedTuple

import pytest

from tests.rig.apps import app, data, paragraphs, prose, script, stylesheet
from tests.rig.server import hang

WORDS = "anchor buoy cleat dinghy ensign fender gunwale hawser inlet jetty keel lanyard".split()  # noqa: SIM905
INTRO = paragraphs("intro")
TALL = '<div style="height:2500px"></div>'


class Case(NamedTuple):
    html: str
    wanted: str
    unwanted: str = ""
    notes: tuple = ()


def case(code, wanted, main="", unwanted="", notes=(), head=""):
    return Case(app(f"const words = {WORDS}; {code}", main, head), wanted, unwanted, notes)


ALL = " ".join(WORDS)
CASES = {
    "a slow reply after an introduction": case("load('/say?w=keel&s=6', box)", "intro keel", INTRO + "<div id=box></div>"),
    "a very slow reply to a shell": case("load('/say?w=keel&s=11')", "keel"),
    "many requests to one path before any text": case(
        "for (let n = 0; n < 7; n++) await fetch('/say?w=x&s=0.1', {method: 'POST', body: `step ${n}`}); say('keel')", "keel", INTRO),
    "pages of results, one after another": case("for (const w of words) { await sleep(300); await load('/say?w=' + w) }", ALL),
    "a job that is polled until it ends": case(
        """for (let n = 0; n < 7; n++) { await fetch('/say?w=x&n=' + n); await sleep(1000) } wait.remove(); say('keel')""",
        "keel", INTRO + "<p id=wait>Preparing your report…</p>"),
    "a request with a time limit of its own": case(
        """await sleep(500); const stop = new AbortController; setTimeout(() => stop.abort(), 5000);
        await fetch('/say?w=x&s=1', stop).then(() => say('keel'), () => say('timeout'))""", "keel", INTRO, "timeout"),
    "a wait by the clock": case("const end = Date.now() + 4000; while (Date.now() < end) await sleep(100); say('keel')", "keel", INTRO),
    "a wait by frames": case(
        "const start = performance.now(); while (performance.now() - start < 1500) await new Promise(requestAnimationFrame); say('keel')", "keel", INTRO),
    "an idle callback": case("requestIdleCallback(() => setTimeout(() => load('/say?w=keel'), 700))", "keel", INTRO),
    "a worker that computes": case("new Worker('/worker.js').onmessage = (event) => say(event.data)", "keel", INTRO),
    "a worker that fetches": case("new Worker('/fetcher.js').onmessage = (event) => say(event.data)", "keel", INTRO),
    "a database in the browser": case(
        """const open = indexedDB.open('d'); open.onupgradeneeded = () => open.result.createObjectStore('s').put('keel', 1);
        open.onsuccess = () => open.result.transaction('s').objectStore('s').get(1).onsuccess = (e) => say(e.target.result)""", "keel", INTRO),
    "a chain of modules": case("await sleep(200); await import('/module.js?n=6')", "keel", INTRO),
    "an animation's end": case("root.animate({opacity: [0, 1]}, 3000).finished.then(() => load('/say?w=keel'))", "intro keel", INTRO),
    "a picture's arrival": case("const image = new Image; image.onload = () => say('keel'); image.src = '/a.png'", "keel", INTRO),
    "a streamed reply": case(
        """const reader = (await fetch('/stream')).body.pipeThrough(new TextDecoderStream).getReader();
        for (let part; !(part = await reader.read()).done;) part.value.match(/\\w+$/gm).forEach((w) => say(w))""", "anchor fender"),
    "server-sent events": case("const s = new EventSource('/stream'); s.onmessage = (e) => say(e.data); s.onerror = () => s.close()", "anchor fender"),
    "a socket with a handshake": case(
        """const socket = new WebSocket(`ws://${location.host}/socket`);
        socket.onmessage = (e) => e.data === 'hello' ? socket.send('give') : say(e.data)""", "keel", INTRO),
    "typing": case("const p = root.appendChild(document.createElement('p')); for (const c of prose('keel')) { p.append(c); await sleep(60) }", "keel", INTRO),
    "a list that scrolls in a box": case(
        "let n = 0; box.onscroll = () => n < 3 && box.scrollTop + 400 >= box.scrollHeight && load('/say?w=' + words[n++], box).then(() => box.insertAdjacentHTML('beforeend', '<div style=height:900px></div>'))",
        "anchor buoy cleat", f'{INTRO}<div id=box style="height:300px;overflow:auto">{TALL}</div>'),
    "a throttled scroll handler": case(
        """let timer; addEventListener('scroll', () => { clearTimeout(timer); timer = setTimeout(() => {
        if (scrollY + innerHeight >= document.body.scrollHeight - 50 && !window.got) window.got = load('/say?w=keel') }, 300) })""", "keel", INTRO + TALL),
    "parts that fade out when out of view": case(
        """const watch = new IntersectionObserver((all) => all.forEach((e) => e.target.classList.toggle('in', e.isIntersecting)));
        document.querySelectorAll('p').forEach((p) => watch.observe(p))""",
        "anchor buoy cleat", TALL.join(paragraphs(word) for word in WORDS[:3]),
        head="<style>p{opacity:0;transition:opacity .6s} p.in{opacity:1}</style>"),
    "a list that keeps only the rows in view": case(
        """const draw = () => { const first = Math.floor(scrollY / 600);
        rows.innerHTML = words.slice(first, first + 3).map((w, n) => `<p style="position:absolute;top:${(first + n) * 600}px">${prose(w)}</p>`).join('') };
        draw(); addEventListener('scroll', draw)""", ALL, '<div id=rows style="position:relative;height:7200px"></div>'),
    "a lazy frame": case("", "keel", f'{INTRO}{TALL * 4}<iframe loading=lazy src="/framed"></iframe>'),
    "a slow style sheet that hides": case(
        "document.head.insertAdjacentHTML('beforeend', '<link rel=stylesheet href=/slow.css>')", "intro",
        f"{INTRO}<div class=x>{paragraphs(*WORDS)}</div>", "anchor"),
    "a script that hangs": case("say('keel')", "keel", '<script async src="/hang"></script>', notes=("unfinished",)),
    "a dialog": case("alert('Hello'); confirm('Sure?'); print(); say('keel')", "keel"),
    "a timed paywall": case(
        "await sleep(1000); words.forEach((w) => say(w)); await sleep(3000); root.innerHTML = '<p>Subscribe to read on.</p>'", ALL, notes=("replaced",)),
    "a timed redirect away": case("words.forEach((w) => say(w)); await sleep(5000); location = '/framed'", ALL, notes=("replaced",)),
    "a page that reloads itself": case("words.forEach((w) => say(w)); await sleep(5000); location.reload()", ALL),
    "a session that expires later": case("say('keel'); await sleep(60000); say('expired')", "keel", unwanted="expired"),
    "a fast clock": case("say('keel'); setInterval(() => (clock.textContent = Date.now()), 10)", "keel", "<p id=clock></p>"),
    "scrolling without end": case(
        """let n = 0; const more = () => load('/say?w=' + words[n++ % 12]).then(() => root.insertAdjacentHTML('beforeend', '<div style=height:2000px></div>'));
        more(); onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more()""", "anchor buoy cleat", notes=("unfinished",)),
    "polling with no pause": case("say('keel'); for (;;) await fetch('/say?w=x&s=0.2&t=' + Date.now())", "keel", notes=("unfinished",)),
    "an endless loop": case("say('keel'); for (;;);", "keel", notes=("unfinished",)),
    "endless promises": case("say('keel'); await sleep(100); for (;;) await null", "keel", notes=("unfinished",)),
    "an endless loop in a frame": case("say('keel')", "keel", '<iframe hidden src="/loop"></iframe>', notes=("unfinished",)),
    "a number that counts up": case(
        """const start = performance.now(), draw = (time) => { const done = time - start > 2000;
        p.textContent = prose(done ? 'keel' : 'halfway'); done || requestAnimationFrame(draw) }; requestAnimationFrame(draw)""",
        "keel", INTRO + "<p id=p></p>", "halfway"),
    "an app that redraws for ever": case("say('keel'); (function draw() { root.style.rotate = Math.random() + 'deg'; requestAnimationFrame(draw) })()", "keel"),
    "a message from a frame": case(
        "onmessage = (event) => say(event.data)", "keel", f'{INTRO}<iframe hidden srcdoc="<script>setTimeout(() => parent.postMessage(`keel`), 2000)</script>"></iframe>'),
    "a frame that is removed while it loads": case("await sleep(100); f.remove(); say('keel')", "keel", "<iframe id=f src=/hang></iframe>"),
    "a reply that is never read": case("await fetch('/say?w=x'); say('keel')", "keel"),
    "a script that writes the page": case("await sleep(300); document.open(); document.write(`<p>${prose('keel')}`); document.close()", "keel"),
    "a route that a script picks": case(
        "onhashchange = () => load('/say?w=keel&s=0.5').then(() => wait.remove()); await sleep(400); location.hash = '/start'", "keel", "<p id=wait>Loading…</p>"),
    "a splash screen with more text than the page": case(
        "await sleep(2000); root.innerHTML = ''; say('keel')", "keel", f"<div class=spinner></div>{paragraphs(*WORDS[:4])}", "anchor"),
    "text that is hidden once the app starts": case(
        "await sleep(800); old.style.display = 'none'; say('keel')", "keel", f"{INTRO}<div id=old>{paragraphs('anchor')}</div>", "anchor"),
    "a retry after a failure": case("await fetch('/missing'); await sleep(2000); await fetch('/missing'); await sleep(4000); load('/say?w=keel')", "keel", INTRO),
    "a poll that brings text the fifth time": case(
        "let n = 0; const id = setInterval(() => fetch('/say?w=x').then(() => ++n == 5 && (say('keel'), clearInterval(id))), 400)", "keel", INTRO + "<div id=result></div>"),
    "a sentinel that loads four more parts": case(
        """let n = 0; new IntersectionObserver(([e]) => e.isIntersecting && n < 4 && load('/say?w=' + words[n++], box)
        .then(() => box.insertAdjacentHTML('beforeend', '<div style=height:1500px></div>'))).observe(end)""",
        "anchor dinghy", f"{INTRO}<div id=box></div><div id=end></div>"),
    "a table that keeps only the rows in view": case(
        """const row = (w) => Object.assign(document.createElement('tr'), {innerHTML: `<td height=100>${w}<td>${prose(w)}`});
        let last = 4; rows.append(...words.slice(0, last).map(row)); box.addEventListener('scroll', () => {
        for (; last < 12 && last < box.scrollTop / 100 + 4; last++) { rows.firstChild.remove(); rows.append(row(words[last])) } })""",
        ALL, '<div id=box style="height:300px;overflow:auto"><table style="position:sticky;top:0"><tbody id=rows></tbody></table><div style=height:900px></div></div>'),
    "a lazy part far down a long page": case(
        "new IntersectionObserver(([e], self) => e.isIntersecting && (self.disconnect(), load('/say?w=keel', box))).observe(box)",
        "keel", f"{INTRO}{TALL * 31}<div id=box></div>{TALL * 30}"),
    "a page that replaces our tools": case("say('keel'); scheduler = Promise = Map = JSON = null; Array.prototype.flatMap = () => { throw 1 }", "keel"),
    "a flood of messages": case("say('keel'); setInterval(() => { for (let n = 0; n < 999; n++) console.log(words); throw 1 }, 1)", "keel"),
}  # fmt: skip


def stream(request):
    request.connection.sendall(b"HTTP/1.1 200 -\r\ncontent-type: text/event-stream\r\n\r\n")
    for word in WORDS[:6]:
        request.connection.sendall(f"data: {word}\n\n".encode())
        time.sleep(0.8)


def web_socket(request):
    key = request.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
    head = b"HTTP/1.1 101 -\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: %b\r\n\r\n"
    request.connection.sendall(head % accept + b"\x81\x05hello")
    request.connection.recv(100)
    time.sleep(1.5)
    request.connection.sendall(b"\x81\x04keel")
    hang(request)


def module(request):
    time.sleep(0.1)
    left = int(request.fields["n"])
    return script(f"import('/module.js?n={left - 1}')" if left else "say('keel')")


ROUTES = {
    "/say": lambda request: data(request.fields["w"], float(request.fields.get("s", 0))),
    "/stream": stream,
    "/socket": web_socket,
    "/module.js": module,
    "/hang": hang,
    "/worker.js": script(
        "for (const end = Date.now() + 1000; Date.now() < end;); postMessage('keel')"
    ),
    "/fetcher.js": script("fetch('/say?w=x&s=1').then(() => postMessage('keel'))"),
    "/slow.css": lambda _: time.sleep(1.5) or stylesheet(".x{display:none}"),
    "/framed": app("load('/say?w=keel')"),
    "/loop": "<script>setTimeout(() => { for (;;); }, 10)</script>",
}


@pytest.mark.parametrize("name", CASES)
def test_a_hard_page(name, client, server):
    html, wanted, unwanted, notes = CASES[name]
    server.routes |= ROUTES
    page = client().fetch(server.add("/", html))
    assert [word for word in wanted.split() if prose(word) not in page.markdown] == []
    assert [word for word in unwanted.split() if prose(word) in page.markdown] == []
    assert tuple(page.notes) == notes


def test_the_text_so_far_comes_before_a_short_deadline(client, server):
    web = client(fetch_timeout=5)
    server.routes |= ROUTES
    code = "for (let n = 1; ; n++) await load('/say?s=0.3&w=' + 'o'.repeat(n))"
    page = web.fetch(server.add("/", app(code)))
    assert prose("o") in page.markdown and "unfinished" in page.notes


def test_the_text_so_far_comes_from_a_page_that_a_request_has_frozen(client, server):
    server.routes |= ROUTES
    code = "say('keel'); const r = new XMLHttpRequest; r.open('GET', '/hang', false); r.send()"
    page = client(fetch_timeout=6).fetch(server.add("/", app(code)))
    assert prose("keel") in page.markdown and "unfinished" in page.notes
