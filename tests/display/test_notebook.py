import sys
from types import SimpleNamespace

import pytest
import turbohtml

from tests.rig.site import markdown
from web_tools import Page, SearchResult, SearchResults, to_dataframe
from web_tools.display.progress import progress_bar

HOSTILE = (
    '<script>alert(1)</script> "><img src=x onerror=alert(1)> [a](javascript:alert(1)) '
    "![b](https://example.org/pixel.png) [c](data:text/html,x) [d](/relative) <javascript:x>"
)


def assert_inert(html):
    tree = turbohtml.parse(html)
    assert not tree.select("script, img, iframe, link, object, [onerror], [src]")
    assert all(link.attrs["href"].startswith("http") for link in tree.select("a"))
    assert "<script>alert(1)" in tree.select_one("div.wt").text


def test_results_show_links_and_the_trail_and_keep_web_text_inert(site):
    evil = site.server.add("/evil", markdown(HOSTILE))
    site.finds({"url": evil, "title": HOSTILE, "content": HOSTILE}, answers=[HOSTILE])
    html = site.client().search(HOSTILE, read=1)._repr_html_()
    assert_inert(html)
    assert f'href="{evil}"' in html
    assert "searxng" in html


def test_a_page_keeps_web_text_inert():
    text = f"# {HOSTILE}\n\n{HOSTILE}\n\n## Next"
    assert_inert(
        Page(url="javascript:x", markdown=text, title=HOSTILE, author=HOSTILE)._repr_html_()
    )


def test_a_batch_keeps_its_failed_urls_inert(site):
    run = site.client().fetch_many([site.tides, HOSTILE])
    list(run)
    assert_inert(run._repr_html_())
    assert "1 page read, 1 failed" in run._repr_html_()


def test_a_long_page_shows_its_outline_and_only_its_start(site):
    html = site.client().fetch(site.handbook)._repr_html_()
    assert "<h2>Section 0</h2>" in html
    assert "Section 10<" in html
    assert "Berth 10 " not in html


def test_plain_reprs_are_short(site):
    web = site.client()
    results = web.search("keeper", read=1)
    for value in (
        web,
        results,
        results[0],
        web.retrieve("berth")[0],
        web.fetch(site.handbook).chunks()[1],
        web.fetch(site.handbook),
        *web.fetch_many(site.handbook),
    ):
        assert len(repr(value)) < 250


@pytest.mark.parametrize("direct", [True, False])
def test_results_and_outcomes_become_dataframes(site, direct):
    web = site.client()
    results, run = web.search("keeper"), web.fetch_many([site.tides, site.missing])
    found = results.to_dataframe() if direct else to_dataframe(list(results))
    read = (run.to_dataframe() if direct else to_dataframe(list(run))).set_index("url")
    assert found["published"].dt.year.dropna().tolist() == [2026]
    assert found["url"].tolist() == [site.handbook, site.missing, site.tides]
    assert read.loc[site.missing, ["status", "error_code"]].tolist() == [404, "http_status"]
    assert to_dataframe(results.attempts)["outcome"].tolist() == ["ok"]


def test_passages_are_folded_only_under_a_snippet():
    def folds(**fields):
        results = SearchResults([SearchResult("https://a.test/", passages="*Tides*", **fields)])
        html = results._repr_html_()
        assert "<em>Tides</em>" in html
        assert "None" not in html
        return "<details>" in html

    assert folds(snippet="About tides.")
    assert not folds()


def test_a_pdfs_page_markers_are_shown_as_words():
    html = Page(url="https://a.test/a.pdf", markdown="<!-- page 3 -->\nTides")._repr_html_()
    assert "<p><em>Page 3</em></p>\n<p>Tides</p>" in html


@pytest.mark.parametrize(("total", "count"), [(5000, "1 of 5,000"), (None, "1 so far")])
def test_a_progress_bar_redraws_seldom_and_leaves_nothing(monkeypatch, total, count):
    views = []

    def display(view, **_):
        views.append(view)
        return SimpleNamespace(update=display)

    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    shell = SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    bar = progress_bar(total, None)
    bar.set_postfix_str("0 failed")
    for _ in range(5000):
        bar.update()
    bar.close()
    assert f"{count} · 0 failed" in views[1]["text/html"]
    assert len(views) < 100
    assert views[-1] == {"text/plain": ""}


@pytest.mark.parametrize("shell", [None, SimpleNamespace(), SimpleNamespace(kernel=object())])
def test_only_a_shell_with_a_kernel_is_a_notebook(monkeypatch, shell):
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda *_, **__: 0))
    assert bool(progress_bar(1, None)) == hasattr(shell, "kernel")


def test_a_run_that_has_not_begun_does_not_look_like_a_failure(site):
    run = site.client().fetch_many([site.tides])
    assert (repr(run), run._repr_html_()) == ("<Run: it starts when you loop over it>", None)
