"""What the browser fetcher does before any browser starts. The rest is in tests/browser/."""

import pickle
import sys
from contextlib import nullcontext

import pytest

from tests.rig.apps import app, paragraphs, paths
from tests.rig.server import Response
from tests.rig.site import LOOPBACK, markdown
from web_tools import (
    BlockedError,
    ConfigError,
    NeedsJavaScriptError,
    UnsupportedTypeError,
    WebClient,
    extract,
)
from web_tools.net.urls import route_of
from web_tools.providers import Browser, Jina, Local

ABSENT = "/no/such/browser"
ORIGIN = "https://wiki.example"


def test_plain_pages_and_files_start_no_browser(server):
    browser = Browser(executable=ABSENT)
    plain = WebClient(fetch=["local", browser], allow_networks=LOOPBACK)
    assert plain.fetch(server.add("/", paragraphs("quay", "mole"))).provider == "local"
    always = WebClient(fetch=browser, allow_networks=LOOPBACK)
    assert always.fetch(server.add("/a.md", markdown("# Notes"))).markdown.strip() == "# Notes"


@pytest.mark.parametrize(
    ("html", "error"),
    [
        (app(), NeedsJavaScriptError),
        ("<title>Just a moment...</title><p>Checking your browser", BlockedError),
    ],
)
def test_shells_and_challenges_name_the_browser_first(html, error):
    with pytest.raises(error, match=r'^[^"]*"local", "browser"'):
        extract(html)


def test_the_error_says_what_to_install(server, monkeypatch):
    pytest.importorskip("playwright")
    url = server.add("/", app())

    def fetch(**settings):
        WebClient(fetch=Browser(**settings), allow_networks=LOOPBACK).fetch(url)

    WebClient(fetch="browser").close()  # one that is running needs no finding
    monkeypatch.setattr("shutil.which", lambda _name: None)
    with pytest.raises(ConfigError, match=r"No browser was found.*playwright install chromium"):
        fetch()
    with pytest.raises(ConfigError, match=f"no program at {ABSENT}"):
        fetch(executable=ABSENT)
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    with pytest.raises(ConfigError, match=r"pip install .*\[browser\]"):
        fetch()


def test_it_takes_over_the_settings_of_the_local_before_it_and_of_no_other():
    ours = Local(cookies={ORIGIN: {"sid": "ours"}}, proxy="http://127.0.0.1:1", max_bytes=5)
    web = WebClient(fetch=[ours, Jina(proxy="http://127.0.0.1:2"), Browser(max_bytes=7)])
    browser = pickle.loads(pickle.dumps(web)).settings.fetchers[-1]
    assert (browser.cookies, browser.proxy, browser.max_bytes) == (ours.cookies, ours.proxy, 7)
    theirs = Local(headers={ORIGIN: {"X-Key": "theirs"}})
    browser = web.with_options(fetch=[theirs, "browser"]).settings.fetchers[-1]
    assert (browser.cookies, browser.headers, browser.max_bytes) == ({}, theirs.headers, 7)


@pytest.mark.parametrize(
    ("fragment", "route"),
    [
        *[(fragment, "") for fragment in ("", "#top", "#/", "#!", "#!/", "#/?id=intro")],
        *[
            (fragment, fragment)
            for fragment in ("#/guide", "#!/a?page=2", "#/item?id=7", "#/item?id=a7f3")
        ],
        *[(f"#/guide{anchor}", "#/guide") for anchor in ("#step", "?id=first-step", "?id=step-2")],
    ],
)
def test_a_route_is_told_from_an_anchor(fragment, route):
    assert route_of(f"https://app.example/{fragment}") == route


def test_a_chain_raises_the_one_error_that_matters(server):
    web = WebClient(fetch=["local", Browser(executable=ABSENT)], allow_networks=LOOPBACK)
    with pytest.raises(ConfigError) as caught:
        web.fetch(server.add("/", app()))
    assert [each.outcome for each in caught.value.attempts] == [
        "needs_javascript",
        "invalid_config",
    ]
    with pytest.raises(UnsupportedTypeError):
        web.fetch(server.add("/picture", b"GIF89a"))
    assert paths(server).count("/picture") == 1


@pytest.mark.parametrize("holder", ["opblock-tag-section", "api-content"])
def test_the_operations_of_a_drawn_api_reference_are_content(holder):
    calls = [f"{verb} a berth" for verb in ("List", "Book", "Cancel")]
    rows = "".join(
        f'<div class=row><button aria-expanded=false><span>GET</span> <a href="#/b">/berths</a>'
        f"<div>{call}</div></button></div>"
        for call in calls
    )
    intro = f"<div class=info><h1>Harbour API</h1>{paragraphs('quay', 'mole')}</div>"
    text = extract(f"{intro}<div class={holder}>{rows}</div>").markdown
    assert [call for call in calls if call not in text] == []


def test_a_button_that_holds_a_paragraph_is_a_row_and_no_control():
    row = "<button disabled><strong>200 </strong><div><p>The berths</p></div></button>"
    html = f"<main><h1>API</h1>{paragraphs('quay')}{row}<button>Copy</button>{paragraphs('mole')}"
    text = extract(html).markdown
    assert "200" in text and "The berths" in text and "Copy" not in text


@pytest.mark.parametrize(
    ("code", "text", "is_notice"),
    [
        ("location.replace('/new')", "Redirecting…", True),
        ("window.location.href = next", "We have moved. Please wait a moment.", True),
        ("location = '/new'", "You are being redirected. <a href=/new>Go on</a>", True),
        ("if (location.hash == '#a') count()", "The harbour office has moved to the mole.", False),
        ("go.onclick = () => (location = '/new')", "The harbour is closed today.", False),
    ],
)
def test_a_notice_of_a_scripts_redirect_needs_a_browser(code, text, is_notice):
    with pytest.raises(NeedsJavaScriptError) if is_notice else nullcontext():
        assert text in extract(f"<p>{text}</p><script>{code}</script>").markdown


@pytest.mark.parametrize(("html", "asked"), [(app(), 2), (paragraphs("lost"), 1), ("", 1)])
def test_not_found_stays_the_answer_and_only_a_shell_goes_on_to_the_browser(server, html, asked):
    web = WebClient(fetch=["local", Browser(executable=ABSENT), "jina"], allow_networks=LOOPBACK)
    page = web.fetch(server.add("/", Response(html, 404)))
    assert (page.status, len(page.attempts)) == (404, asked)


@pytest.mark.parametrize(
    "row",
    [
        "<div class=op><span>GET</span> <a href='#/{0}'>/v1/{0}s</a><div>List each {0}</div></div>",
        "<div class=e><time>12 May</time><div>{0} workshop</div><div>Room 4</div></div>",
    ],
)
def test_the_rows_after_an_introduction_are_content_though_no_main_element_says_so(row):
    words = ("anchor", "buoy", "cleat", "dinghy", "ensign", "fender")
    menu = "<header><nav><a href=/p>Prices</a> <a href=/d>Docs</a></nav></header>"
    intro = f"<div class=a><h1>Harbour</h1>{paragraphs(*'abcdefg')}</div>"
    rows = f"<section><div class=b>{''.join(map(row.format, words))}</div></section>"
    text = extract(f"{menu}<div>{intro}{rows}</div><footer>© Harbour Ltd</footer>").markdown
    assert [word for word in words if word not in text] == []
    assert "Prices" not in text and "Ltd" not in text
