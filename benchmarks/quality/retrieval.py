"""How often an index of a manual has the answer in its top four chunks, beside two peers.

    python -m benchmarks.quality.retrieval MANUALS_ROOT --cache FOLDER

The questions are model-labelled. Each was written for a passage drawn at random from the HTML.
Use `--tuning` while you change the chunks, and keep the test questions for the final figure.
The cache keeps the peers' text and every vector, so a second run is quick.
"""

import argparse
import dbm
import hashlib
import json
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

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
# The peers' sizes and overlaps. LangChain's tutorial has the first; our chunks average about 500.
SPLITS = ((1000, 200), (1000, 0), (500, 100), (500, 0))
QUESTIONS = Path(__file__).with_name("retrieval_questions.jsonl")
TUNING_QUESTIONS = QUESTIONS.with_name("retrieval_tuning_questions.jsonl")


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


def peer(name, size, overlap, kept, url, pages, vectors):
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    if not kept.exists():
        kept.write_text(json.dumps(PEERS[name](url, pages)))
    splitter = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap)
    vectors.add_documents(splitter.create_documents(json.loads(kept.read_text())))


def letters(text):
    return re.sub(r"[\W_]+", "", text).lower()


class Score(NamedTuple):
    """For each question, its answer's rank and the top chunks' characters; each chunk's tokens."""

    ranks: list[float]
    returned: list[int]
    tokens: list[int]


def score(vectors, questions):
    texts = [row["text"] for row in vectors.store.values()]
    matrix = np.array([row["vector"] for row in vectors.store.values()])
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    plain, model = list(map(letters, texts)), vectors.embeddings
    ranks, returned = [], []
    for each in questions:
        nearest = np.argsort(-(matrix @ model.embed_query(each["question"])))
        answer = letters(each["answer"])
        ranks.append(next((n for n, at in enumerate(nearest, 1) if answer in plain[at]), np.inf))
        returned.append(sum(len(texts[at]) for at in nearest[:TOP]))
    return Score(ranks, returned, [len(model.tokenizer.encode(text)) for text in texts])


def report(rows):
    """The noise is the standard error of the difference in misses from the first row."""
    print(
        f"| Way | Misses in {' | '.join(PARTS)} | All | Noise | At 1 | At 10 | Absent | MRR "
        "| Characters returned | Chunks | Tokens |"
    )
    first = None
    for name, scores in rows.items():
        ranks, returned, tokens = map(np.concatenate, zip(*scores, strict=True))
        missed = ranks > TOP
        first = missed if first is None else first
        cells = [
            *(sum(rank > TOP for rank in each.ranks) for each in scores),
            missed.sum(),
            round(np.sqrt((missed != first).sum())),
            *((ranks > top).sum() for top in (1, 10, len(tokens))),
            (1 / ranks).mean().round(3),
            round(returned.mean()),
            len(tokens),
            tokens.sum(),
        ]
        print(f"| {name} | {' | '.join(f'{cell:,}' for cell in cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", default="", help="the rows whose name matches this pattern")
    parser.add_argument("--tuning", action="store_true", help="ask the tuning questions")
    arguments = parser.parse_args()
    arguments.cache.mkdir(exist_ok=True)
    source = TUNING_QUESTIONS if arguments.tuning else QUESTIONS
    questions = [json.loads(line) for line in source.read_text().splitlines()]
    rows = {}
    with dbm.open(str(arguments.cache / "vectors"), "c") as cache:
        model = MiniLM(cache)
        for manual in PARTS:
            ways = {"sync": ours}
            for name in PEERS:
                kept = arguments.cache / f"{name}-{manual}.json"
                for size, overlap in SPLITS:
                    row = f"{name}, {size}, overlap {overlap}"
                    ways[row] = partial(peer, name, size, overlap, kept)
            pages = routes(arguments.root, manual)
            asked = [each for each in questions if each["manual"] == manual]
            with serving(pages) as url:
                for name in filter(re.compile(arguments.only).search, ways):
                    ways[name](url, pages, vectors := InMemoryVectorStore(model))
                    rows.setdefault(name, []).append(score(vectors, asked))
    print(f"{len(questions)} questions")
    report(rows)


if __name__ == "__main__":
    main()
