"""Each kind of index behind one face: `sync` it, and read its `rows` of (source, text)."""

import asyncio
import json

from click.testing import CliRunner
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import InMemoryRecordManager
from langchain_qdrant import QdrantVectorStore
from llama_index.core import MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.storage.docstore.keyval_docstore import KVDocumentStore
from llama_index.core.storage.kvstore import SimpleKVStore
from llama_index.core.vector_stores import SimpleVectorStore
from llama_index.vector_stores.qdrant import QdrantVectorStore as LlamaQdrant
from qdrant_client import QdrantClient, models

from langchain_web_tools import WebLoader
from llama_index_web_tools import WebReader
from web_tools.cli import main

SYNC_OPTIONS = ("dry_run", "force", "prune", "name")


class _Index:
    def __init__(self, web):
        self.web, self.embedded, self.qdrant = web, [], QdrantClient(":memory:")

    def sync(self, urls, *, is_async=False, **options):
        """A crawl from one URL, or a list of them."""
        self.embedded.clear()
        how = {name: options.pop(name) for name in SYNC_OPTIONS if name in options}
        options = {"client": self.web, "crawl": isinstance(urls, str), "processes": 0} | options
        loader, arguments = self.loader(urls, options)
        if is_async:
            return asyncio.run(loader.async_sync(*arguments, **how))
        return loader.sync(*arguments, **how)

    @property
    def points(self):
        exists = self.qdrant.collection_exists("web")
        return self.qdrant.scroll("web", limit=9999)[0] if exists else []

    @property
    def rows(self):
        return sorted((about["source"], text) for about, text in map(self.read, self.points))

    @property
    def sources(self):
        return {source for source, _ in self.rows}


class LangChain(_Index):
    def __init__(self, web):
        super().__init__(web)
        embedded = self.embedded

        class Counting(Embeddings):
            def embed_documents(self, texts):
                embedded.extend(texts)
                return list(map(self.embed_query, texts))

            def embed_query(self, text):
                return [1.0, len(text)]

        self.model = Counting()
        self.empty()
        self.vectors = QdrantVectorStore(self.qdrant, "web", self.model)
        self.records = InMemoryRecordManager("web")

    def empty(self):
        self.qdrant.delete_collection("web")
        self.qdrant.create_collection("web", models.VectorParams(size=2, distance="Cosine"))

    def loader(self, urls, options):
        return WebLoader(urls, **options), (self.vectors, self.records)

    def read(self, point):
        return point.payload["metadata"], point.payload["page_content"]

    def writers(self):
        return [(type(self.records), "update"), (type(self.records), "delete_keys")]


class LlamaIndex(_Index):
    def __init__(self, web):
        super().__init__(web)
        embedded = self.embedded

        class Counting(MockEmbedding):
            def _get_text_embedding(self, text):
                embedded.append(text)
                return super()._get_text_embedding(text)

        self.model = Counting(embed_dim=2)
        self.pipeline = IngestionPipeline(
            transformations=[SentenceSplitter(tokenizer=str.split), self.model],
            vector_store=LlamaQdrant("web", client=self.qdrant),
            docstore=SimpleDocumentStore(),
        )

    def loader(self, urls, options):
        return WebReader(**options), (urls, self.pipeline)

    def read(self, point):
        return point.payload, json.loads(point.payload["_node_content"])["text"]

    def empty(self):
        self.qdrant.delete_collection("web")
        self.pipeline.vector_store = LlamaQdrant("web", client=self.qdrant)


class LlamaIndexDurable(LlamaIndex):
    """With a docstore of the kind that saves each write, as those on Redis and Postgres do."""

    def __init__(self, web):
        super().__init__(web)
        self.pipeline.docstore = KVDocumentStore(SimpleKVStore())

    def writers(self):
        return [(KVDocumentStore, "set_document_hashes"), (KVDocumentStore, "delete_document")]


class LlamaIndexInMemory(LlamaIndex):
    """With no splitter, and a store that has async methods."""

    def __init__(self, web):
        super().__init__(web)
        self.empty()
        del self.pipeline.transformations[0]

    def empty(self):
        self.pipeline.vector_store = SimpleVectorStore()

    @property
    def sources(self):
        return {about["source"] for about in self.pipeline.vector_store.data.metadata_dict.values()}


def crawl_into(folder, url, *flags):
    arguments = ["crawl", url, "-o", str(folder), "--allow-network", "127.0.0.0/8", *flags]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)
