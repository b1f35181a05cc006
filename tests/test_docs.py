"""The manual, held against the product."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest

import langchain_web_tools
import llama_index_web_tools
import mcp_web_tools
import web_tools
import web_tools.providers
import web_tools.testing
import web_tools.tools
from tests.rig.server import Response
from tests.rig.site import markdown
from tests.rig.standins import StandIns
from web_tools import WebClient

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = [web_tools, web_tools.providers, web_tools.testing, web_tools.tools]
PUBLIC += [langchain_web_tools, llama_index_web_tools, mcp_web_tools]


_RELEASED = (ROOT / "tests/manual_0.1.0.txt").read_text()
TEXTS = {page.name: page.read_text() for page in PAGES}
TEXTS |= {
    f"0.1.0-{name}": text
    for name, text in re.findall(r"(?ms)^## (\w+\.md)$(.*?)(?=^## \w+\.md$|\Z)", _RELEASED)
}


def samples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TEXTS[page], re.DOTALL | re.MULTILINE)


def any_site(request):
    if request.path.endswith(("robots.txt", ".xml")):
        return Response(status=404)
    return markdown(f"# A page\n\nThe page at {request.path}.\n\n## More\n\nSee [the next](next).")


@pytest.mark.parametrize("page", [page for page in TEXTS if samples(page, "python")])
def test_the_samples_run(page, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    named = set(re.findall(r"https://([\w.-]+)", "".join(samples(page, "python"))))
    known = StandIns().hosts
    with StandIns(dict.fromkeys(named - set(known), any_site)) as internet:
        # Each client that a sample makes gets this network in place of the real one.
        real = WebClient.__init__
        monkeypatch.setattr(
            WebClient, "__init__", lambda web, **kw: real(web, **{"network": internet} | kw)
        )
        names = {"__name__": "sample"}
        for sample in samples(page, "python"):
            if not re.match("from (agents|pydantic_ai) ", sample):  # these have tests of their own
                exec(compile(sample, page, "exec"), names)
    assert "Error:" not in capsys.readouterr().out.replace("Error: web_fetch failed (refused)", "")


@pytest.mark.parametrize("page", ["command.md", "0.1.0-command.md"])
def test_the_settings_file_loads(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARXNG_PASSWORD", "hunter2")
    [text] = samples(page, "toml")
    (tmp_path / "web.toml").write_text(text)
    web = WebClient.from_file(tmp_path / "web.toml")
    assert web.settings.searchers[0].basic_auth == ("agent", "hunter2")
    assert web_tools.tools.WebTools(web, **tomllib.loads(text)["tools"]).fetch.max_chars == 8000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}


def test_every_error_and_setting_is_listed():
    errors = [getattr(web_tools, name) for name in web_tools.__all__ if name.endswith("Error")]
    rows = [f"| `{e.code}` | `{e.__name__}` |" for e in errors if e is not web_tools.WebError]
    assert [row for row in rows if row not in (ROOT / "docs/errors.md").read_text()] == []
    manual = "".join(page.read_text() for page in PAGES)
    classes = [WebClient, *web_tools.providers.BY_NAME.values()]
    settings = {name for cls in classes for name in inspect.signature(cls.__init__).parameters}
    assert [name for name in settings - {"self"} if f"`{name}" not in manual] == []


@pytest.mark.parametrize("module", PUBLIC, ids=lambda module: module.__name__)
def test_every_public_name_has_a_docstring(module):
    undocumented = []
    for name in module.__all__:
        thing = getattr(module, name)
        members = vars(thing).items() if inspect.isclass(thing) else ()
        methods = [m for m, value in members if inspect.isfunction(value) and m[0] != "_"]
        if not thing.__doc__ or thing.__doc__.startswith(f"{name}("):  # a dataclass's own
            undocumented.append(name)
        undocumented += [f"{name}.{m}" for m in methods if not inspect.getdoc(getattr(thing, m))]
    assert undocumented == []
