"""A marker in every kind of secret, sent to servers that echo it, shows nowhere."""

import base64
import json
import logging
import re
import traceback
from contextlib import suppress
from urllib.parse import quote, unquote

import pytest
from click.testing import CliRunner

from tests.extraction.pdfs import pdf_of
from tests.rig.network import ScriptedNetwork
from tests.rig.server import Response, redirect
from tests.rig.site import LOOPBACK, markdown
from web_tools import ConfigError, WebClient, WebError
from web_tools.cli import main
from web_tools.providers import BY_NAME, Brave, FetchProvider, Local, SearchProvider, SearXNG
from web_tools.tools import WebTools

MARKER = "zq7marker"
# With characters that a URL, JSON and a repr each spell in their own way.
SECRET = f"Sk+{MARKER}/'=\\0123"
IN_URL = quote(SECRET, safe="")
PAGE = "http://a.test/page"


def reveal(text):
    """`text`, and whatever base64 in it stands for."""
    decoded = []
    for token in re.findall(r"[A-Za-z0-9+/]{12,}", text):
        with suppress(ValueError):
            decoded.append(base64.b64decode(token + "==").decode("latin-1"))
    return " ".join([text, *decoded])


def leaks(*things):
    text = reveal("\n".join(map(shown, things))).lower()
    return re.findall(rf".{{0,80}}{MARKER}.{{0,20}}", text)


def shown(thing):
    """Every way in which `thing` may be shown or stored, down its whole chain if it is an error."""
    if thing is None or isinstance(thing, str):
        return thing or ""
    views = [str(thing), repr(thing)]
    views += [str(getattr(thing, v)()) for v in ("to_dict", "_repr_html_") if hasattr(thing, v)]
    if isinstance(thing, BaseException):
        views += [repr(vars(thing)), *traceback.format_exception(thing)]
        views += map(shown, (thing.__cause__, thing.__context__))
    return "\n".join(views)


def outcome(call, *values, **named):
    try:
        return call(*values, **named)
    except WebError as error:
        return error


def everything_sent(request):
    """As it came, and as a server would have decoded it."""
    sent = " ".join([request.target, *request.headers.values()])
    credentials = re.findall(r"Basic (\S+)", sent)
    tokens = re.findall(r"(?:Bearer |session=)(\S+)", sent)
    passwords = [base64.b64decode(each).decode().partition(":")[2] for each in credentials]
    words = " ".join([sent, unquote(sent), *tokens, *passwords, request.body.decode()])
    return " ".join(word for word in words.split() if leaks(word)) or "nothing"


def raw(template):
    def answer(request):
        request.connection.sendall(template.format(everything_sent(request)).encode())

    return answer


def complaint(status, spell=str):
    def answer(request):
        said = spell(everything_sent(request))
        error = {"message": said, "code": said, "type": said}
        fields = {"error": error, "message": said, "code": said, "tag": said, "results": []}
        return Response(fields | {"unresponsive_engines": [[said, said]]}, status)

    return answer


ECHOES = {
    "401": complaint(401),
    "400, escaped": complaint(400, lambda said: f"{quote(said, safe='')} {json.dumps(said)}"),
    "402, where it is clipped": complaint(402, lambda said: f"{'x' * 660} {said}"),
    "an error page": lambda request: Response(f"<title>{everything_sent(request)}</title>No", 401),
    "redirect": lambda request: redirect(f"http://b.test/?{quote(everything_sent(request))}"),
    "headers": raw(
        "HTTP/1.1 403 {0}\r\nset-cookie: a={0}\r\ncontent-type: image/{0}\r\n"
        "retry-after: {0}\r\ncontent-length: 2\r\n\r\nNo"
    ),
    "no HTTP": raw("{0}\r\n\r\n"),
}


def vault_is_down():
    raise KeyError(SECRET)


def with_password(url):
    return url.replace("//", f"//me:{IN_URL}@")


class Once:
    def retry_wait(self, *_, **__):
        return None


def once(kind, **settings):
    return type(kind.__name__, (Once, kind), {})(**settings)


SEARCHERS = {
    "literal key": lambda url: once(Brave, base_url=url, api_key=SECRET),
    "variable key": lambda url: once(Brave, base_url=url, api_key_env="PLANTED"),
    "callable key": lambda url: once(Brave, base_url=url, api_key=lambda: SECRET),
    "gate header": lambda url: SearXNG(base_url=url, headers={"X-Gate": f"Bearer {SECRET}"}),
    "basic auth": lambda url: SearXNG(base_url=url, basic_auth=("me", SECRET)),
    "base URL password": lambda url: SearXNG(base_url=with_password(url)),
    "base URL prefix": lambda url: SearXNG(base_urls=[f"{url}/{IN_URL}", f"{url}/x/{MARKER}"]),
    "proxy password": lambda url: SearXNG(base_url="http://a.test", proxy=with_password(url)),
    "tunnel password": lambda url: once(Brave, api_key="none", proxy=with_password(url)),
}
FETCHERS = {
    "header": lambda url: Local(headers={"http://a.test": {"Authorization": f"Bearer {SECRET}"}}),
    "cookie": lambda url: Local(cookies={"http://a.test": {"session": SECRET}}),
    "proxy password": lambda url: Local(proxy=with_password(url)),
}


@pytest.fixture(autouse=True)
def _nothing_is_logged(caplog, monkeypatch):
    monkeypatch.setenv("PLANTED", SECRET)
    caplog.set_level(logging.DEBUG)
    yield
    assert not leaks(*map(logging.Formatter().format, caplog.get_records("call")))


def assert_kept(server, web, *things):
    """The secret was sent, and to no other host, and none of `things` shows it."""
    away = [r for r in server.requests if r.headers["host"] == "b.test"]
    assert leaks(everything_sent(server.requests[0]))
    assert not leaks(*(f"{r.target} {r.headers.get('authorization')}" for r in away))
    assert not leaks(web, web.settings, *things)


def test_the_search_for_leaks_finds_them():
    try:
        try:
            vault_is_down()
        except KeyError:
            raise WebError("Hidden.") from None
    except WebError as error:
        assert leaks(error)
    assert leaks(f"Basic {base64.b64encode(f'me:{SECRET}'.encode()).decode()}")


@pytest.mark.parametrize("kind", SEARCHERS)
def test_a_search_keeps_its_secret(server, kind):
    for server.default in (*ECHOES.values(), complaint(200)):
        web = WebClient(search=SEARCHERS[kind](server.url), network=ScriptedNetwork(server))
        assert_kept(server, web, outcome(web.search, "tides"), WebTools(web).search.call("tides"))


@pytest.mark.parametrize(
    "name", [n for n in BY_NAME if n not in ("local", "browser", "duckduckgo")]
)
def test_every_service_keeps_its_key(server, name):
    for server.default in (complaint(401), complaint(200), ECHOES["402, where it is clipped"]):
        provider = once(BY_NAME[name], base_url=server.url, api_key=SECRET, rate_limit=None)
        web = WebClient(
            search=[provider] * isinstance(provider, SearchProvider),
            fetch=[provider] * isinstance(provider, FetchProvider),
            network=ScriptedNetwork(server),
        )
        assert_kept(server, web, outcome(web.search, "tides"), outcome(web.fetch, PAGE))


@pytest.mark.parametrize("echo", ECHOES)
@pytest.mark.parametrize("kind", FETCHERS)
def test_a_fetch_keeps_its_secret(server, kind, echo):
    server.routes = dict.fromkeys(["/page", PAGE], ECHOES[echo])
    web = WebClient(fetch=FETCHERS[kind](server.url), network=ScriptedNetwork(server))
    run = web.fetch_many([PAGE])
    tool = WebTools(web).fetch
    assert_kept(server, web, outcome(web.fetch, PAGE), tool.call(PAGE), *run, run.summary)


def test_a_site_that_shows_its_visitor_their_secret_does_not_show_the_model(server):
    server.add("/page", redirect(f"/me?session={IN_URL}"))
    server.add("/me", lambda request: markdown(f"In the dark: {request.headers['cookie']}"))
    local = Local(cookies={"http://a.test": {"session": SECRET, "theme": "dark"}})
    page = WebClient(fetch=local, network=ScriptedNetwork(server)).fetch(PAGE)
    assert page.markdown.startswith("In the dark: session=***")
    assert not leaks(page)


@pytest.mark.parametrize("form", ["PDF", "UTF-16", "split by markup"])
def test_a_secret_that_shows_only_in_the_text_is_masked_too(server, form):
    token = f"{MARKER}_0123"
    html = f"<title>{token}</title><p>Licensed to {token} alone.</p>"
    html += f"<nav><a href='/out?id={token}'>Sign {token} out</a></nav>"
    server.default = {
        "PDF": Response(pdf_of([f"Licensed to {token} alone."], title=token)),
        "UTF-16": Response(html.encode("utf-16"), headers={"content-type": "text/html"}),
        "split by markup": html.replace("_0123 ", "<wbr>_0123 "),
    }[form]
    local = Local(cookies={"http://a.test": {"session": token}})
    page = WebClient(fetch=local, network=ScriptedNetwork(server)).fetch(PAGE)
    assert "Licensed to *** alone." in page.markdown
    assert not leaks(page, page.links)
    assert form == "PDF" or page.links == (("http://a.test/out?id=***", "Sign *** out"),)


@pytest.mark.parametrize("kind", [k for k in SEARCHERS if not re.search("prefix|tunnel", k)])
def test_results_that_echo_a_secret_do_not_show_it(server, kind):
    def echo(request):
        said = f"You sent {everything_sent(request)}"
        rows = [{"url": PAGE, "title": said, "content": said, "description": said}]
        return {"results": rows, "web": {"results": rows}}

    server.default = echo
    web = WebClient(search=SEARCHERS[kind](server.url), network=ScriptedNetwork(server))
    results = web.search("tides")
    assert results[0].title.startswith("You sent")
    assert_kept(server, web, results)


@pytest.mark.parametrize(
    ("header", "value", "shown", "hidden"),
    [
        ("Authorization", "Basic " + base64.b64encode(b"me:tide table").decode(), None, True),
        ("Authorization", "Basic " + base64.b64encode(b"me:t1detable").decode(), "t1detable", True),
        ("Authorization", "Basic " + base64.b64encode(b"t1detable:").decode(), "t1detable", True),
        ("Authorization", "Basic not-base64-at-all", "not-base64-at-all", True),
        ("Cookie", "theme=dark-and-stormy; sid=s%3Aab12cd34", "s:ab12cd34", True),
        ("Cookie", "theme=dark-and-stormy; sid=s%3Aab12cd34", "dark-and-stormy", False),
        ("Cookie", 'sid="ab12cd34"', "ab12cd34", True),
        ("X-Key", "ab12cd3", "ab12cd3", False),
        ("X-Key", "tidewatcher", "tidewatcher", False),
        ("X-Key", "tidewatchers", "TideWatchers", True),
        ("X-Key", "20240101", "20240101", False),
        ("X-Pin", "x" * 40, None, True),
        ("X-From", "https://a.test/" + "x" * 40, None, False),
    ],
)
def test_a_page_loses_what_is_surely_a_credential_and_no_more(server, header, value, shown, hidden):
    server.default = markdown(text := f"It is {shown or value.split()[-1]} now.")
    local = Local(headers={"http://a.test": {header: value}})
    page = WebClient(fetch=local, network=ScriptedNetwork(server)).fetch(PAGE)
    assert page.markdown == ("It is *** now." if hidden else text)


@pytest.mark.parametrize("url", [PAGE, "https://a.test/"])
def test_a_proxy_variable_keeps_its_password(server, monkeypatch, url):
    monkeypatch.setenv("all_proxy", with_password(server.url))
    for server.default in (raw("HTTP/1.1 407 {0}\r\n\r\n{0}"), complaint(502)):
        web = WebClient(
            search=once(Brave, base_url=url, api_key="none"), network=ScriptedNetwork(server)
        )
        assert_kept(server, web, outcome(web.fetch, url), outcome(web.search, "tides"))


@pytest.mark.parametrize(
    "url",
    [
        *(with_password(PAGE), f"http://me:{SECRET}@a.test/", f"http://me:{MARKER}#1@a.test/"),
        *(f"me:{MARKER}@a.test", f"ftp://me:{MARKER}@a.test/", f"http://{MARKER}@a.test/"),
    ],
    ids=range(6),
)
def test_a_password_in_a_url_is_neither_sent_nor_shown(server, url):
    server.add("/hop", redirect(url))
    web = WebClient(network=ScriptedNetwork(server))
    tools = [WebTools(web), WebTools(web, known_urls=[])]
    run = web.fetch_many([url, "http://a.test/hop"])
    results = [outcome(web.fetch, url), outcome(web.crawl, url), *run, run.summary]
    results += [each.fetch.call(url) for each in tools] + [outcome(tools[1].allow, url)]
    assert not leaks(*results, *map(everything_sent, server.requests))


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": vault_is_down},
        {"api_key": lambda: SECRET.encode()},
        {"api_key": f"{SECRET}\né"},
        {"api_key": SECRET.encode()},
        {"api_key_env": SECRET},
        {"headers": {"X-Gate": f"{SECRET}\n"}},
        {"headers": {"X-Gate": [SECRET]}},
        {"headers": {f"X-Gate: {SECRET}": ""}},
        {"basic_auth": f"me:{SECRET}"},
        {"basic_auth": ("me", f"{SECRET}\udcff")},
        {"base_url": f"http://me:{SECRET}@a.test"},
        {"base_url": f"http://a.test/?key={SECRET}"},
        {"proxy": f"me:{SECRET}@a.test"},
        {"proxy": f"http://me:{SECRET}@a.test"},
        {"proxy": f"ftp://me:{IN_URL}@a.test"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_an_unusable_secret_is_refused_without_being_quoted(server, settings):
    def search():
        provider = SearXNG(**{"base_url": server.url} | settings)
        return WebClient(search=provider, network=ScriptedNetwork(server)).search("tides")

    error = outcome(search)
    assert isinstance(error, WebError)
    assert not leaks(error)


@pytest.mark.parametrize(
    "text",
    [
        f"[providers.brave]\napi_key = '{MARKER}'",
        f"[providers.brave]\napi_key_env = 'sk-{MARKER}'",
        f"[providers.searxng]\nbasic_auth = ['me', {MARKER}]",
        f"[providers.searxng]\nbasic_auth = ['me', '{MARKER}\udce9']",
        f"[providers.searxng]\nheaders = {{ a = {{ env = 'sk-{MARKER}' }} }}",
        "[providers.searxng]\ntimeout = { env = 'PLANTED' }",
    ],
    ids=range(6),
)
def test_a_faulty_settings_file_is_not_quoted(tmp_path, text):
    (path := tmp_path / "web.toml").write_text(text, errors="surrogateescape")
    with pytest.raises(ConfigError) as caught:
        WebClient.from_file(path)
    assert not leaks(caught.value)


@pytest.mark.parametrize("echo", ["401", "redirect", "headers"])
def test_the_command_keeps_the_secrets_of_its_settings_file(server, tmp_path, echo):
    answer, url = ECHOES[echo], server.url
    # Only its own server: these calls have the real resolver.
    server.default = answer if echo != "redirect" else redirect(f"{url}/?{IN_URL}")
    (path := tmp_path / "web.toml").write_text(f"""
        search = "searxng"
        allow_networks = {LOOPBACK}
        providers.searxng.base_url = "{with_password(url)}/{MARKER}"
        providers.searxng.headers.X-Gate.env = "PLANTED"
        providers.local.cookies."{url}".session.env = "PLANTED"
    """)
    commands = [["search", "tides"], ["doctor", "--url", url], ["fetch", url, with_password(url)]]
    commands += [[*words, "--json"] for words in commands] + [["fetch", with_password(url)]]
    results = [CliRunner().invoke(main, [*words, "--config", path]) for words in commands]
    assert [result.exit_code for result in results if result.exit_code not in (1, 2)] == []
    assert leaks(everything_sent(server.requests[0]))
    assert not leaks(*(result.output for result in results))
