"""What a rendered page gives."""

import pytest

from tests.rig.apps import app, data, paragraphs, paths, prose, stylesheet
from tests.rig.server import Response, redirect
from tests.rig.site import markdown
from web_tools import NeedsJavaScriptError, NetworkError

HIDING = {
    "display": "display:none",
    "visibility": "visibility:hidden",
    "opacity": "opacity:0",
    "left": "position:absolute;left:-200em",
    "top": "position:absolute;top:-900px",
    "moved": "transform:translateX(-5000px)",
    "indent": "text-indent:-9999px",
    "size": "font-size:0",
    "clear": "color:transparent",
    "white": "color:#fff",
    "clipped": "position:absolute;clip:rect(0 0 0 0)",
    "flat": "height:0;overflow:hidden",
    "scaled": "transform:scale(0)",
}
SHOWING = {
    "hidden": "display:block",
    "dark": "color:#fff;background:#003",
    "gradient": "color:transparent;background:linear-gradient(red,blue);background-clip:text",
    "fading": "opacity:0;animation:appear 30s forwards",
}


def test_computed_styles_decide_what_is_hidden(client, server):
    rules = [f".s{n}{{{css}}}" for n, css in enumerate(HIDING.values())]
    rules += [f".{name}{{{css}}}" for name, css in SHOWING.items()]
    rules += [
        "@keyframes appear{to{opacity:1}} .pane{display:none} .old{text-decoration:line-through}"
    ]
    rules += [".veil{visibility:hidden;font-size:0} .veil p{visibility:visible;font-size:16px}"]
    server.add("/s.css", stylesheet("".join(rules)))
    main = [f"<p class=s{n}>{prose(f'secret {name}')}</p>" for n, name in enumerate(HIDING)]
    main += [f"<p class={name}>{prose(name)}</p>" for name in SHOWING]
    main += [
        f"<div class=pane role=tabpanel>{paragraphs('tab')}</div>",
        f"<details><summary>More</summary>{paragraphs('detail')}</details>",
        f"<div class=veil>secret veil {paragraphs('child')}</div>",
        "<p>The berth costs <span class=old>40</span> 30 crowns for each night of the stay.</p>",
        "<noscript><meta http-equiv=refresh content='0;/no-js'>secret noscript</noscript>",
    ]
    url = server.add("/", app(main="".join(main), head="<link rel=stylesheet href=s.css>"))
    text = client().fetch(url).markdown
    assert "secret" not in text and "~~40~~" in text
    assert [name for name in (*SHOWING, "tab", "detail", "child") if prose(name) not in text] == []


def test_shadow_roots_and_frames_are_read_in_their_places(client, server, serve):
    other = serve(host="127.0.0.2")
    other.add("/inner", paragraphs("six"))
    other.add("/data", data("five"))
    cross = other.add(
        "/a/",
        app(
            "await load('/data'); root.innerHTML += '<iframe src=/inner></iframe>'",
            '<p>See <a href="map">the map of the harbour</a> before you sail in at night.</p>',
        ),
    )
    main = f"""{paragraphs("one")}<div id=host>{paragraphs("three")}<p slot=none>secret light</p></div>
        <div><template shadowrootmode="closed">{paragraphs("four")}</template></div>
        <iframe src="{cross}"></iframe><iframe sandbox srcdoc="{paragraphs("seven")}"></iframe>
        <iframe hidden srcdoc="{paragraphs("secret frame")}"></iframe>
        <iframe src="http://127.0.0.3:{other.port}/"></iframe>
        <form><input name=childNodes><input name=attributes></form><p>Café &lt;b&gt; is a tag of the quay.</p>"""
    code = f"host.attachShadow({{mode: 'closed'}}).innerHTML = `{paragraphs('two')}<slot>secret fallback</slot>`"
    url = server.add("/", app(code, main))
    text = client(allow_networks=["127.0.0.1", "127.0.0.2"]).fetch(url).markdown
    places = [
        text.index(prose(word)) for word in ("one", "two", "three", "four", "five", "six", "seven")
    ]
    assert places == sorted(places)
    assert f"({other.url}/a/map)" in text and "Café" in text
    assert "secret" not in text and "ERR_" not in text


def test_one_page_with_late_lazy_and_polled_parts(client, server):
    code = """say("first"); setTimeout(() => load("/late"), 6000);
        new IntersectionObserver(([{isIntersecting}], self) => isIntersecting && (self.disconnect(), load("/lazy", end))).observe(end);
        setInterval(() => fetch("/poll?" + Date.now()), 200)"""
    for name in ("late", "lazy", "poll"):
        server.add(f"/{name}", data(name))
    url = server.add("/", app(code, '<div style="height:3000px"></div><div id=end></div>'))
    page = client().fetch(url)
    assert [word for word in ("first", "late", "lazy") if prose(word) not in page.markdown] == []
    assert list(page.notes) == ["unfinished"]


def test_the_status_and_url_are_the_last_documents(client, server):
    url = server.add("/", app("location = '/moved'"))
    server.add("/moved", redirect("/gone"))
    server.add("/gone", Response(app("say('lost chart')"), 404))
    page = client().fetch(url)
    assert (page.status, page.url, page.redirected) == (404, f"{server.url}/gone", "temporary")
    assert (page.markdown.strip(), page.notes) == (prose("lost chart"), {})


def test_a_challenge_that_a_browser_passes(client, server):
    challenge = """<title>Just a moment...</title><p>Checking your browser</p>
        <script>setTimeout(() => { document.cookie = "pass=1"; location.reload() }, 2000)</script>"""
    url = server.add(
        "/", lambda r: paragraphs("inside") if r.headers["cookie"] else Response(challenge, 403)
    )
    page = client("local").fetch(url)
    assert (page.status, page.provider, page.markdown.strip()) == (200, "browser", prose("inside"))


def test_a_script_that_leads_to_a_file_or_to_nothing(client, server, serve):
    server.add("/notes.md", markdown("# Notes\n\nAs they are."))
    page = client().fetch(server.add("/", app("location = '/notes.md'")))
    assert (page.url, page.content_type) == (f"{server.url}/notes.md", "text/markdown")
    (closed := serve()).close()
    with pytest.raises(NetworkError, match="Could not connect"):
        client().fetch(server.add("/dead", app(f"location = '{closed.url}/'")))


def test_a_page_that_stays_empty_is_an_error_with_the_cause(client, server, serve):
    forbidden = serve(host="127.0.0.3")
    with pytest.raises(NeedsJavaScriptError, match="allow_networks") as caught:
        client(fetch_timeout=8).fetch(server.add("/", app(f"load('{forbidden.url}/')")))
    assert "fetch=" not in str(caught.value) and paths(forbidden) == []


def test_markup_that_is_only_quoted_and_lines_that_a_style_keeps_stay_as_they_are(client, server):
    main = f"""<pre>&lt;template shadowrootmode="closed"&gt;</pre>
        <div><TEMPLATE id=a shadowRootMode=closed>{paragraphs("unquoted")}</TEMPLATE></div>
        <div class=chat>{prose("first")}\n{prose("second")}</div>
        <div class=code><div>if tide:</div><div>    sail()</div></div>"""
    head = "<style>.chat{white-space:pre-wrap} .code{white-space:pre;font-family:monospace}</style>"
    text = client().fetch(server.add("/", app(main=main, head=head))).markdown
    assert 'shadowrootmode="closed"' in text and prose("unquoted") in text
    assert prose("second") in text.splitlines() and "if tide:\n    sail()" in text


def test_a_request_for_a_password_is_answered_at_once(client, server):
    server.add("/me", Response("", 401, {"www-authenticate": 'Basic realm="crew"'}))
    url = server.add("/", app("say('status ' + (await fetch('/me')).status)"))
    assert prose("status 401") in client(fetch_timeout=8).fetch(url).markdown


def test_a_notice_of_a_scripts_redirect_is_not_the_page(client, server):
    server.add("/new", paragraphs("new home"))
    url = server.add("/", app("location.replace('/new')", "<p>Redirecting…</p>"))
    assert prose("new home") in client("local").fetch(url).markdown


def test_a_shell_that_is_sent_as_not_found_is_rendered(client, server):
    page = client("local").fetch(server.add("/", Response(app("say('deep link')"), 404)))
    assert (page.status, page.markdown.strip(), page.notes) == (404, prose("deep link"), {})
