"""Both frameworks' loaders, on their own and into a real vector store."""

import asyncio
import pickle
import uuid
from types import SimpleNamespace

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_qdrant import QdrantVectorStore
from llama_index.core import MockEmbedding
from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.vector_stores.qdrant import QdrantVectorStore as LlamaQdrant
from qdrant_client import QdrantClient, models

from langchain_web_tools import WebLoader
from llama_index_web_tools import WebReader
from tests.rig.server import Response, redirect
from tests.rig.sites import any_page, html, numbered
from web_tools import AllFailedError, ConfigError, InvalidRequestError, StatusError, WebClient
from web_tools.providers import Local

SECTIONS = "".join(
    f"<h2>Part {n}</h2><p>{'Every part has the very same words in it, over and over. ' * 4}</p>"
    for n in range(3)
)


@pytest.fixture(params=["langchain", "langchain async", "llama-index", "llama-index async"])
def load(request, web):
    """Loads in one of the four ways, giving the loader and plain documents."""

    def load(urls, **options):
        is_async = request.param.endswith("async")
        if request.param.startswith("langchain"):
            loader = WebLoader(urls, client=web, **options)
            found = asyncio.run(loader.aload()) if is_async else loader.load()
            rows = [(d.id, d.page_content, d.metadata) for d in found]
        else:
            loader = WebReader(client=web, **options)
            found = asyncio.run(loader.aload_data(urls)) if is_async else loader.load_data(urls)
            rows = [(d.id_, d.text, d.metadata) for d in found]
        return loader, [SimpleNamespace(id=i, text=t, metadata=m) for i, t, m in rows]

    return load


def test_a_page_is_one_document_and_a_failure_is_none(load, server, caplog):
    link = '<p>Read <a href="/target">the next page</a> for the rest of this long story.</p>'
    url = server.add("/a", html("Alpha", body=link))
    missing = server.url + "/missing"
    loader, [document] = load([url + "#top", server.add("/old", redirect("/a")), missing])
    assert document.id == str(uuid.uuid5(uuid.NAMESPACE_URL, url))
    assert document.metadata == {
        "source": url,
        "title": "Alpha",
        "language": "en",
        "content_type": "text/html",
    }
    assert "the next page" in document.text
    assert "/target" not in document.text
    assert [(bad.url, bad.error.status) for bad in loader.failures] == [(missing, 404)]
    assert missing in caplog.text


def test_chunks_have_stable_distinct_ids(load, server):
    url = server.add("/", html("Alpha", body=SECTIONS))
    (_, [page]), (_, chunks) = load(url), load(url, chunk_size=60, length=lambda t: len(t.split()))
    assert len({page.id, *(chunk.id for chunk in chunks)}) == len(chunks) + 1 > 3
    assert chunks[-1].metadata["headings"].endswith("Part 2")
    assert load(server.url, chunk_size=60, length=lambda t: len(t.split()))[1] == chunks


def test_a_chunk_has_its_link_and_an_id_that_ignores_its_place(load, server):
    body = SECTIONS.replace("<h2>Part 2", '<h2 id="two">Part 2')
    url = server.add("/", html("Alpha", body=body))
    last = load(url, chunk_size=300)[1][-1]
    assert (last.metadata["anchor"], last.metadata["link"]) == ("two", f"{url}#two")
    server.add("/", html("Alpha", body=f"<h2>New</h2><p>{'Quite new words. ' * 14}</p>{body}"))
    moved = load(url, chunk_size=300)[1][-1]
    assert (moved.id, moved.metadata["chunk"]) == (last.id, last.metadata["chunk"] + 1)


def test_chunks_can_overlap(load, server):
    steps = "".join(f"Step {n} is short. " for n in range(40))
    url = server.add("/", f"<title>Steps</title><p>{steps}</p>")
    first, second, *_ = load(url, chunk_size=200, overlap=60)[1]
    assert second.text.removeprefix("Steps\n\n")[:15] in first.text


def test_a_crawl(load, server):
    server.add("/a", html("a"))
    _, documents = load([server.add("/", html("home", "/a", "/b"))], crawl=True, exclude="/b")
    assert [d.metadata["title"] for d in documents] == ["home", "a"]


def test_failures_raise_if_asked_or_if_nothing_is_left(load, server):
    with pytest.raises(StatusError):
        load([server.add("/a", html("a")), server.url], raise_on_failure=True)
    with pytest.raises(AllFailedError, match="HTTP 404"):
        load(server.url)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chunksize": 5}, "chunk_size"),
        ({"max_pages": 5}, "crawl=True"),
        ({"per_host": 0}, "per_host"),
    ],
)
def test_bad_keywords_fail_at_construction(options, message):
    with pytest.raises(ConfigError, match=message):
        WebLoader([], **options)
    with pytest.raises(ConfigError, match=message):
        WebReader(**options)


def test_a_spent_iterator_is_not_taken_for_an_empty_site(web, serve):
    loader = WebLoader(iter(numbered(serve(any_page), 2)), client=web)
    assert len(loader.load()) == 2
    with pytest.raises(InvalidRequestError, match="spent"):
        loader.load()


def test_loaders_can_be_serialised_without_secrets(serve):
    server = serve(any_page)
    local = Local(headers={server.url: {"x-key": "hunter2"}})
    web = WebClient(fetch=[local], allow_networks=["127.0.0.1"])
    reader, loader = WebReader(client=web, chunk_size=500), WebLoader(server.url, client=web)
    assert reader.load_data(url for url in [server.url]) and loader.load()
    assert "hunter2" not in reader.to_json() + repr(reader)
    assert WebReader.from_json(reader.to_json()).chunk_size == 500
    assert pickle.loads(pickle.dumps(reader)).load_data(server.url)
    assert pickle.loads(pickle.dumps(loader)).load()


def into_langchain(qdrant, web, urls, embedded):
    class Counting(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            embedded.extend(texts)
            return super().embed_documents(texts)

    qdrant.create_collection("web", models.VectorParams(size=4, distance=models.Distance.COSINE))
    vectors = QdrantVectorStore(qdrant, "web", Counting(size=4))
    records = InMemoryRecordManager("web")

    def run():
        loader = WebLoader(urls, client=web, chunk_size=300)
        documents = loader.load()
        cleanup = "full" if loader.summary.complete else "scoped_full"
        index(documents, records, vectors, cleanup=cleanup, source_id_key="source")

    return run


def into_llama_index(qdrant, web, urls, embedded):
    class Counting(MockEmbedding):
        def _get_text_embedding(self, text):
            embedded.append(text)
            return super()._get_text_embedding(text)

    pipeline = IngestionPipeline(
        transformations=[SentenceSplitter(chunk_size=90, chunk_overlap=0), Counting(embed_dim=4)],
        vector_store=LlamaQdrant("web", client=qdrant),
        docstore=SimpleDocumentStore(),
        disable_cache=True,
    )

    def run():
        reader = WebReader(client=web)
        documents = reader.load_data(urls)
        pipeline.docstore_strategy = (
            DocstoreStrategy.UPSERTS_AND_DELETE
            if reader.summary.complete
            else DocstoreStrategy.UPSERTS
        )
        pipeline.run(documents=documents)

    return run


@pytest.mark.filterwarnings("ignore:Payload indexes", "ignore:Using SHA-1")
@pytest.mark.parametrize("framework", [into_langchain, into_llama_index])
def test_runs_into_qdrant_change_only_what_changed(framework, web, server):
    def stored():
        points = qdrant.scroll("web", limit=100)[0]
        pages = {url: set() for url in urls}
        for point in points:
            pages[point.payload.get("metadata", point.payload)["source"]].add(point.id)
        return list(pages.values())

    long_name = "/" + "c" * 1500
    urls = [server.add(path, html(path[:2], body=SECTIONS)) for path in ("/a", "/b", long_name)]
    qdrant, embedded = QdrantClient(":memory:"), []
    run = framework(qdrant, web, urls, embedded)
    run()
    a, b, c = stored()
    assert min(map(len, (a, b, c))) > 1

    embedded.clear()
    run()
    assert (embedded, stored()) == ([], [a, b, c])

    server.add("/a", html("rewritten"))
    server.add("/b", Response(status=500))
    run()
    new_a, *others = stored()
    assert len(new_a) == 1 and new_a.isdisjoint(a) and others == [b, c]
    assert len(embedded) == 1 and "rewritten" in embedded[0]

    server.add("/b", Response(status=404))
    run()
    assert stored() == [new_a, set(), c]
