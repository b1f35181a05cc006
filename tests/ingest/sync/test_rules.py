"""What a sync writes, what it leaves alone, and what it refuses."""

import copy
import itertools
import pickle
import uuid

import pytest
from langchain_core.documents import Document
from langchain_core.indexing import index as langchain_index
from llama_index.core import Document as LlamaDocument
from llama_index.core.schema import TransformComponent
from llama_index.core.storage.docstore import SimpleDocumentStore
from qdrant_client import QdrantClient

from langchain_web_tools import WebLoader
from tests.ingest.sync.indexes import LangChain, LlamaIndex, LlamaIndexDurable, LlamaIndexInMemory
from tests.ingest.test_crawl import build
from tests.rig.server import Response, redirect
from tests.rig.sites import html, paths
from web_tools import AllFailedError, ConfigError, SyncRefusedError

pytestmark = pytest.mark.filterwarnings("ignore:Using SHA-1", "ignore:Payload indexes")

GONE = Response(status=404)


def sections(*names):
    text = "The part on {0} goes on about {0} for a good while, as a manual does. " * 6
    return html(
        "Guide", body="".join(f'<h2 id="{n}">{n}</h2><p>{text.format(n)}</p>' for n in names)
    )


def manual(server, folder="/docs/", names="abcdefgh"):
    build(server, {folder: " ".join(names)} | {folder + name: "" for name in names})
    return server.url + folder


def name_of(start):
    return start.removeprefix("http://").rstrip("/")


@pytest.fixture(params=[LangChain, LlamaIndex])
def index(request, web):
    return request.param(web)


@pytest.fixture
def chain(web):
    return LangChain(web)


def test_only_changed_text_is_embedded_and_nothing_stale_stays(index, server):
    names = [f"part{n}" for n in range(6)]
    urls = [server.add("/guide", sections(*names))]
    index.sync(urls)
    server.add("/guide", sections("tides", *names))
    assert index.sync(urls).changed == urls
    [text] = index.embedded
    assert text.startswith("Guide\n\ntides")
    [about] = [about for about, held in map(index.read, index.points) if held == text]
    assert (about["anchor"], about["link"]) == ("tides", f"{urls[0]}#tides")
    server.add("/guide", sections("part0"))
    assert index.sync(urls).records_deleted == 6
    assert (index.embedded, len(index.rows)) == ([], 2)


def test_a_chunk_with_its_headings_fits_the_size(chain, server):
    urls = [server.add("/guide", sections("x" * 70, "y"))]
    chain.sync(urls, chunk_size=64, overlap=32, length=lambda text: len(text.split()))
    assert max(len(text.split()) for text in chain.embedded) <= 64
    assert any(text.startswith("Guide > y\n\n") for text in chain.embedded)


@pytest.mark.parametrize("kind", [LangChain, LlamaIndexInMemory])
def test_the_async_twin(web, server, kind):
    index, start = kind(web), manual(server)
    assert len(index.sync(start, is_async=True).added) == 9
    gone = server.add("/docs/a", GONE)
    assert index.sync(start, is_async=True).removed == [gone]
    assert len(index.sources) == 8


def test_a_dry_run_says_what_the_real_one_does(index, server):
    start = manual(server)
    assert (len(index.sync(start, dry_run=True).added), index.rows) == (9, [])
    index.sync(start)
    before = index.rows
    server.routes |= {"/docs/a": GONE, "/docs/b": html("new", "z"), "/docs/z": html("z")}
    dry = index.sync(start, dry_run=True)
    assert (index.rows, index.embedded) == (before, [])
    assert "Dry run, so nothing was written: 1 added, 1 changed, 1 removed, 7 kept" in str(dry)
    real = index.sync(start)
    assert (real.added, real.changed, real.removed) == (dry.added, dry.changed, dry.removed)
    assert f'href="{start}a"' in real._repr_html_()


@pytest.mark.parametrize("answer", [lambda name: GONE, lambda name: html(f"spam {name}")])
def test_a_large_loss_needs_force(chain, server, answer):
    chain.sync(start := manual(server))
    before = chain.rows
    server.routes |= {f"/docs/{name}": answer(name) for name in "abcd"}
    with pytest.raises(SyncRefusedError, match="of its 9 pages") as refusal:
        chain.sync(start)
    assert chain.rows == before
    assert len(pickle.loads(pickle.dumps(refusal.value)).report.doubts) == 4
    assert chain.sync(start, dry_run=True).refusal == str(refusal.value)
    report = chain.sync(start, force=True)
    assert len(report.removed + report.changed) == 4


def test_sites_and_lists_share_an_index(index, server):
    docs, blog = manual(server), manual(server, "/blog/", "xy")
    listed = [server.add("/docs/unlinked", html("unlinked")), f"{docs}a"]
    for urls in (docs, blog, listed):
        index.sync(urls)
    assert len(index.rows) == len(index.sources) == 13
    server.routes |= {"/blog/x": GONE, "/docs/unlinked": GONE}
    server.requests.clear()
    report = index.sync(docs, name=name_of(docs), prune=True, exclude="/docs/a")
    assert (report.removed, len(index.sources)) == ([f"{docs}a"], 13)  # the list has it still
    assert not {"/blog/x", "/docs/unlinked", "/docs/a"} & set(paths(server))
    assert index.sync(listed).removed == listed[:1]


def test_a_page_that_leaves_a_list_stays_until_it_is_pruned(chain, server):
    docs = manual(server)
    chain.sync([f"{docs}a", f"{docs}b"], name="mine")
    chain.sync([f"{docs}c", f"{docs}d"], name="other")
    report = chain.sync([f"{docs}a"], name="mine")
    assert (report.left_out, len(chain.sources)) == ([f"{docs}b"], 4)
    assert "use prune" in str(report)
    assert chain.sync([f"{docs}a"], name="mine", prune=True).removed == [f"{docs}b"]
    assert len(chain.sources) == 3


def test_a_list_needs_a_name_to_prune(chain, server):
    docs = manual(server)
    chain.sync([f"{docs}a"])
    with pytest.raises(ConfigError, match='name="default"'):
        chain.sync([f"{docs}b"], prune=True, force=True)
    assert chain.sources == {f"{docs}a"}
    assert chain.sync([f"{docs}b"], name="default", prune=True).removed == [f"{docs}a"]


@pytest.mark.parametrize("patterns", [{"exclude": "/docs/b"}, {}])
def test_a_crawl_does_not_prune_another_from_the_same_start(chain, server, patterns):
    docs, blog = manual(server, names="ab"), manual(server, "/blog/", "x")
    server.add("/docs/", html("/docs/", "a", "b", blog))
    chain.sync(docs, include=["/docs/b", "/blog"])
    with pytest.raises(ConfigError, match=f'name="{name_of(docs)}"'):
        chain.sync(docs, prune=True, **patterns)
    assert chain.sources == {f"{docs}b", blog, f"{blog}x"}


def test_a_url_that_is_typed_in_another_way_is_not_pruned(chain, server):
    docs = manual(server)
    chain.sync([docs + name for name in "abcd"], name="mine")
    typed = [f"\ufeff{docs}a", f" {docs}b#top\r\n", f"<{docs}c>", "", f"HTTP{docs[4:]}d"]
    report = chain.sync(typed, name="mine", prune=True)
    assert (len(report.kept), list(report.doubts)) == (2, [f"{docs}a", f"{docs}c"])


def test_an_alias_does_not_answer_for_a_page_that_another_sync_has(chain, server):
    chain.sync(docs := manual(server))
    chain.sync([unlinked := server.add("/page", html("page"))])
    urls = [server.add("/1", redirect("/docs/a", 301)), server.add("/2", redirect("/page", 301))]
    chain.sync([*urls, docs])
    server.routes |= {"/1": GONE, "/2": GONE}
    chain.sync([*urls, docs])
    assert chain.sources >= {f"{docs}a", unlinked}


@pytest.mark.parametrize("answer", [GONE, redirect("/docs/", 301), Response(status=500)])
def test_another_spelling_does_not_answer_for_a_page(chain, server, answer):
    chain.sync(start := manual(server, names="ab"))
    server.add("/docs/", html("/docs/", "a?utm_source=menu", "b"))
    server.add("/docs/a", lambda request: answer if request.fields else html("/docs/a"))
    assert len(chain.sync(start).kept) == 3


def test_a_page_that_comes_under_another_spelling_is_stored_once(chain, server):
    docs = manual(server)
    chain.sync([f"{docs}a?utm_source=mail", f"{docs}b"])
    chain.sync([f"{docs}a", f"{docs}b"])
    assert chain.sources == {f"{docs}a", f"{docs}b"}


def test_a_new_name_does_not_lift_the_limit_on_overwrites(chain, server):
    chain.sync(start := manual(server))
    server.routes |= {f"/docs/{name}": html(f"spam {name}") for name in "abcd"}
    with pytest.raises(SyncRefusedError):
        chain.sync(start, name="new")


def test_another_embedding_model_embeds_everything_again(index, server):
    index.sync(start := manual(server))
    before, index.model.model_name = index.rows, "a better one"
    with pytest.raises(SyncRefusedError, match="embedding model"):
        index.sync(start)
    assert len(index.sync(start, force=True).changed) == len(index.embedded) == 9
    assert index.rows == before


@pytest.mark.parametrize("kind", [LangChain, LlamaIndex, LlamaIndexDurable, LlamaIndexInMemory])
def test_a_vector_store_that_was_emptied_is_filled_again(web, server, kind):
    index = kind(web)
    index.sync(start := manual(server, names="a"))
    index.empty()
    assert len(index.sync(start).added) == len(index.sources) == 2
    assert len(index.sync(start).kept) == 2


@pytest.mark.parametrize("kind", [LlamaIndex, LlamaIndexDurable])
def test_a_chunk_that_the_pipeline_drops_is_not_missed(web, server, kind):
    class Dropping(TransformComponent):
        def __call__(self, nodes, **_):
            return [node for node in nodes if "/docs/a" not in node.text]

    index = kind(web)
    index.pipeline.transformations.insert(0, Dropping())
    index.sync(start := manual(server, names="a"))
    assert (len(index.sync(start).kept), len(index.sources)) == (2, 1)


def test_a_chunk_of_which_the_pipeline_drops_a_part_is_embedded_once(web, server):
    class Dropping(TransformComponent):
        def __call__(self, nodes, **_):
            return nodes[1:-1]

    index = LlamaIndex(web)
    index.pipeline.transformations[0].chunk_size = 20
    index.pipeline.transformations[0].chunk_overlap = 0
    index.pipeline.transformations.insert(1, Dropping())
    index.sync(urls := [server.add("/a", sections("a"))])
    assert index.embedded
    assert (index.sync(urls).kept, index.embedded) == (urls, [])


def test_the_docstore_keeps_the_text_if_the_vector_store_does_not(web, server):
    index = LlamaIndexInMemory(web)
    index.sync(start := manual(server))
    server.routes |= {"/docs/a": GONE, "/docs/b": html("news")}
    index.sync(start)
    nodes = index.pipeline.docstore.docs
    assert nodes.keys() == index.pipeline.vector_store.data.embedding_dict.keys()
    assert sum("about news" in node.text for node in nodes.values()) == 1


def test_a_listed_url_answers_for_the_page_that_it_leads_to(chain, server):
    docs = manual(server)
    urls = [f"{docs}a", server.add("/old", redirect("/docs/b", 301))]
    chain.sync(urls)
    server.add("/old", Response(status=500))
    assert list(chain.sync(urls, name="default", prune=True).doubts) == [f"{docs}b"]
    server.add("/old", redirect("/docs/c", 301))
    report = chain.sync(urls)
    assert (report.added, report.removed) == ([f"{docs}c"], [f"{docs}b"])


def test_a_site_that_has_moved_is_asked_at_its_old_addresses(chain, server):
    chain.sync(start := manual(server, "/v1/", "abc"))
    new = manual(server, "/v2/", "ab")
    server.routes |= {"/v1/": redirect(new, 301), "/v1/a": redirect(f"{new}a", 301), "/v1/b": GONE}
    report = chain.sync(start)
    assert (report.removed, report.left_out) == ([start, f"{start}a", f"{start}b"], [f"{start}c"])


def test_the_refusal_of_a_whole_move_says_so(chain, server):
    chain.sync(start := manual(server, "/v1/", "abc"))
    new = manual(server, "/v2/", "abc")
    server.routes |= {f"/v1/{name}": redirect(new + name, 301) for name in ["", *"abc"]}
    with pytest.raises(SyncRefusedError, match="4 new pages, so the site may have moved") as error:
        chain.sync(start)
    assert "moved" in error.value.report.doubts[f"{start}a"]
    assert len(chain.sync(start, force=True).removed) == len(chain.sources) == 4


def test_a_page_that_is_gone_is_no_failure_to_raise(chain, server):
    chain.sync(start := manual(server))
    server.routes |= {"/docs/": html("/docs/", "b"), "/docs/a": GONE}
    assert chain.sync(start, raise_on_failure=True).removed == [f"{start}a"]


def test_an_empty_list_removes_a_whole_sync(index, server):
    index.sync(docs := manual(server))
    index.sync(manual(server, "/blog/", "x"))
    index.sync([], name=name_of(docs), prune=True, force=True)
    assert index.sources == {f"{server.url}/blog/", f"{server.url}/blog/x"}


def test_a_first_chapter_that_is_also_the_home_page_can_be_rewritten(chain, server):
    chain.sync(start := manual(server))
    server.routes |= dict.fromkeys(["/docs/", "/docs/a"], html("a new preface", *"abcdefgh"))
    assert chain.sync(start).changed == [start, f"{start}a"]


def test_a_limit_leaves_the_rest_in_doubt(chain, server):
    chain.sync(start := manual(server))
    report = chain.sync(start, max_pages=3, name=name_of(start), prune=True)
    assert (len(report.kept), len(report.doubts), len(chain.sources)) == (3, 6, 9)


def test_a_page_that_turns_into_a_copy_goes(chain, server):
    chain.sync(start := manual(server))
    server.add("/docs/a", html("a", head='<meta name="robots" content="noindex">'))
    assert chain.sync(start).removed == [f"{start}a"]


def test_a_page_that_turns_into_a_duplicate_goes_and_its_original_stays(chain, server):
    chain.sync(start := manual(server))
    server.add("/docs/a", html("/docs/b", head='<link rel="canonical" href="b">'))
    assert chain.sync(start).removed == [f"{start}a"]


def test_a_start_that_loses_its_links_does_not_widen_the_crawl(chain, server):
    chain.sync(start := manual(server))
    build(server, {"/docs/": "/blog", "/blog": ""})
    assert len(chain.sync(start).kept) == 9 == len(chain.sources)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("kind", [LangChain, LlamaIndexDurable])
def test_it_can_be_killed_before_any_write(web, kind, server, monkeypatch):
    def deadly(write):
        def method(*args, **kwargs):
            if next(steps) == fatal:
                raise Killed
            return write(*args, **kwargs)

        return method

    def serve(*pages):
        return [server.add(f"/{n}", page) for n, page in enumerate(pages)]

    # After the kill, two pages change back, and two change in another way.
    first = sections("a", "b"), html("goes"), sections("x", "y"), GONE
    killed = sections("a", "c"), GONE, sections("x", "q"), html("comes")
    last = *first[:2], sections("x", "z"), GONE
    index, fresh = kind(web), kind(web)
    fresh.sync(urls := serve(*last))
    qdrant = [(QdrantClient, name) for name in ("upsert", "upload_points", "delete")]
    for fatal in itertools.count():  # noqa: B007
        index.sync(serve(*first))
        steps = itertools.count()
        with monkeypatch.context() as patch:
            for owner, name in [*qdrant, *index.writers()]:
                patch.setattr(owner, name, deadly(getattr(owner, name)))
            try:
                index.sync(serve(*killed))
                break
            except Killed:
                serve(*last)
        index.sync(urls)
        assert index.rows == fresh.rows
    assert fatal > 6


def test_a_docstore_that_was_not_saved_loses_nothing(web, server):
    index, start = LlamaIndex(web), manual(server)
    server.routes |= {"/docs/b": sections("x", "y"), "/docs/c": sections("p", "q")}
    index.sync(start)
    before, routes = index.rows, server.routes
    saved = copy.deepcopy(index.pipeline.docstore.to_dict())
    server.routes = routes | {"/docs/a": GONE, "/docs/b": sections("x", "z")}
    server.routes |= {"/docs/c": sections("p"), "/docs/d": html("d", "z"), "/docs/z": html("z")}
    index.sync(start)
    index.pipeline.docstore, server.routes = SimpleDocumentStore.from_dict(saved), routes
    assert index.sync(start).removed == [f"{start}z"]
    assert index.rows == before
    index.pipeline.docstore = SimpleDocumentStore()
    assert (len(index.sync(start).kept), index.embedded) == (9, [])


def test_a_chunk_that_was_split_and_half_written_is_written_again(web, server):
    index = LlamaIndex(web)
    index.pipeline.transformations[0].chunk_size = 30
    index.pipeline.transformations[0].chunk_overlap = 0
    index.sync(urls := [server.add("/a", html("a"))])
    before = index.rows
    for lost in [point.id for point in index.points]:
        index.qdrant.delete("web", [lost])
        index.pipeline.docstore = SimpleDocumentStore()
        index.sync(urls)
        assert index.rows == before and len(before) > 1


def test_a_store_that_does_not_upsert_gets_no_chunk_twice(chain, server, monkeypatch):
    def add_once(documents, ids, add=chain.vectors.add_documents):
        assert not chain.vectors.get_by_ids(ids)
        add(documents, ids=ids)
        if not killed:
            killed.append(True)
            raise Killed

    killed, urls = [], [server.add("/a", html("a"))]
    monkeypatch.setattr(chain.vectors, "add_documents", add_once)
    with pytest.raises(Killed):
        chain.sync(urls)
    assert chain.sync(urls).added == urls


def test_a_store_that_objects_to_unknown_ids_is_asked_for_its_own(chain, server, monkeypatch):
    def delete_as_faiss_does(ids, delete=chain.vectors.delete):
        if len(chain.vectors.get_by_ids(ids)) < len(ids):
            raise ValueError("Some specified ids do not exist in the current store.")
        return delete(ids)

    monkeypatch.setattr(chain.vectors, "delete", delete_as_faiss_does)
    chain.sync(urls := [server.add("/a", sections("a", "b", "c", "d"))])
    first, second, *_ = chain.records.list_keys(group_ids=urls)
    chain.qdrant.delete("web", [first, second])
    server.add("/a", sections("x"))
    chain.sync(urls)
    assert [text for _, text in chain.rows] == sorted(chain.embedded)


def load_as_before(index, urls, chunked):
    """Fill `index` as the frameworks do from a loader's documents, with ids that count chunks."""
    rows = []
    for url in urls:
        page = uuid.uuid5(uuid.NAMESPACE_URL, url)
        ids = [uuid.uuid5(page, str(n)) for n in range(2)] if chunked else [page]
        rows += [(str(each), f"Old text {each}", {"source": url}) for each in ids]
    if isinstance(index, LangChain):
        documents = [Document(text, id=key, metadata=about) for key, text, about in rows]
        langchain_index(documents, index.records, index.vectors, source_id_key="source")
    else:
        documents = [LlamaDocument(id_=key, text=text, metadata=about) for key, text, about in rows]
        index.pipeline.run(documents=documents)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("kind", [LangChain, LlamaIndex, LlamaIndexInMemory])
def test_an_index_that_a_loader_filled_is_taken_over(web, server, kind, chunked):
    index, docs = kind(web), manual(server)
    pages = {docs, server.add("/docs/unlinked", html("unlinked")), *(docs + n for n in "abcdefgh")}
    others = {"https://other.test/", f"{server.url}/blog/x"}
    load_as_before(index, [*pages, f"{docs}gone", *others], chunked)
    routes, server.routes = server.routes, server.routes | {"/docs/unlinked": Response(status=500)}
    report = index.sync(docs)
    assert (report.removed, list(report.doubts)) == ([f"{docs}gone"], [f"{docs}unlinked"])
    server.routes = routes
    assert index.sync(docs).changed == [f"{docs}unlinked"]
    assert index.sources == pages | others
    if kind is LlamaIndexInMemory:
        assert len(index.pipeline.vector_store.data.embedding_dict) == 10 + 2 * (1 + chunked)
    else:
        assert {source for source, text in index.rows if "Old text" in text} == others


def test_bad_input_is_named(chain, web, server):
    with pytest.raises(ConfigError, match="dry_run"):
        WebLoader([]).sync(chain.vectors, chain.records, dryrun=True)
    with pytest.raises(ConfigError, match="then a RecordManager"):
        WebLoader([]).sync(chain.records, chain.vectors)
    with pytest.raises(ConfigError, match="overlap"):
        WebLoader([], chunk_size=100, overlap=51)
    with pytest.raises(AllFailedError, match="404"):
        chain.sync(server.url)
    llama = LlamaIndex(web)
    del llama.pipeline.transformations[1]
    with pytest.raises(ConfigError, match="embedding model"):
        llama.sync(manual(server))
    llama.pipeline.docstore = None
    with pytest.raises(ConfigError, match="docstore"):
        llama.sync(server.url)
