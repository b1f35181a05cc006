"""How often an index of a manual has the answer in its top four chunks, beside two peers.

    python -m benchmarks.quality.retrieval MANUALS_ROOT --cache FOLDER

The questions are model-labelled. Each was written for a paragraph drawn at random, before any
result was seen. The cache keeps the peers' text and every vector, so a second run is quick.
"""

import argparse
import dbm
import hashlib
import json
import re
from functools import partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.vectorstores import InMemoryVectorStore
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

from benchmarks.loopback import LOOPBACK, serving
from benchmarks.quality.retrieval_corpus import PARTS, PEERS, routes

MODEL, MAX_TOKENS = "Xenova/all-MiniLM-L6-v2", 256
CHUNK_CHARS, TOP = 1000, 4
# LangChain's tutorial has 200. Without any, the peers embed fewer tokens.
OVERLAPS = (200, 0)
QUESTIONS = Path(__file__).with_name("retrieval_questions.jsonl")


class MiniLM(Embeddings):
    def __init__(self, cache):
        specification = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        specification.padding = specification.truncation = None
        self.tokenizer = specification.compile()
        options = SessionOptions()
        options.intra_op_num_threads = 1
        self.model = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
        self.cache = cache

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))

    def embed_query(self, text):
        if (key := hashlib.sha256(text.encode()).hexdigest()) not in self.cache:
            ids = np.array([self.tokenizer.encode(text).ids[:MAX_TOKENS]], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            self.cache[key] = self.model.run(None, inputs)[0][0].mean(axis=0).tobytes()
        return np.frombuffer(self.cache[key], np.float32).tolist()


def ours(url, _pages, vectors):
    from langchain_web_tools import WebLoader
    from web_tools import WebClient

    web = WebClient(allow_networks=LOOPBACK)
    loader = WebLoader(f"{url}/", client=web, crawl=True, chunk_size=CHUNK_CHARS, processes=0)
    loader.sync(vectors, InMemoryRecordManager("manual"))


def peer(name, overlap, kept, url, pages, vectors):
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    if not kept.exists():
        kept.write_text(json.dumps(PEERS[name](url, pages)))
    splitter = RecursiveCharacterTextSplitter(chunk_size=CHUNK_CHARS, chunk_overlap=overlap)
    vectors.add_documents(splitter.create_documents(json.loads(kept.read_text())))


def letters(text):
    return re.sub(r"[\W_]+", "", text).lower()


def score(vectors, questions):
    """The misses, the answers that are absent from every chunk, the chunks, and their tokens."""
    texts = [row["text"] for row in vectors.store.values()]
    matrix = np.array([row["vector"] for row in vectors.store.values()])
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    plain, model = list(map(letters, texts)), vectors.embeddings
    misses = absent = 0
    for each in questions:
        nearest = np.argsort(-(matrix @ model.embed_query(each["question"])))[:TOP]
        answer = letters(each["answer"])
        misses += not any(answer in plain[at] for at in nearest)
        absent += not any(answer in text for text in plain)
    return misses, absent, len(texts), sum(len(model.tokenizer.encode(text)) for text in texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", default="", help="the rows whose name matches this pattern")
    arguments = parser.parse_args()
    arguments.cache.mkdir(exist_ok=True)
    questions = [json.loads(line) for line in QUESTIONS.read_text().splitlines()]
    rows = {}
    with dbm.open(str(arguments.cache / "vectors"), "c") as cache:
        model = MiniLM(cache)
        for manual in PARTS:
            ways = {"sync": ours}
            for name in PEERS:
                kept = arguments.cache / f"{name}-{manual}.json"
                ways |= {f"{name}, overlap {n}": partial(peer, name, n, kept) for n in OVERLAPS}
            pages = routes(arguments.root, manual)
            asked = [each for each in questions if each["manual"] == manual]
            with serving(pages) as url:
                for name in filter(re.compile(arguments.only).search, ways):
                    ways[name](url, pages, vectors := InMemoryVectorStore(model))
                    rows.setdefault(name, []).append(score(vectors, asked))
    print(f"| Misses, {len(questions)} | {' | '.join(PARTS)} | All | Absent | Chunks | Tokens |")
    for name, scores in rows.items():
        cells = [*(each[0] for each in scores), *np.sum(scores, axis=0)]
        print(f"| {name} | {' | '.join(f'{cell:,}' for cell in cells)} |")


if __name__ == "__main__":
    main()
