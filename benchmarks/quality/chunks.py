"""Chunking beside LangChain's and LlamaIndex's splitters, on the Markdown of real pages.

Needs langchain-text-splitters and llama-index-core. For how well chunks can be cited, see
`chunks_cited`.
"""

import argparse
import random
import re
import time
from pathlib import Path

from langchain_text_splitters import (
    MarkdownHeaderTextSplitter,
    MarkdownTextSplitter,
    RecursiveCharacterTextSplitter,
)
from llama_index.core import Document as LlamaDocument
from llama_index.core.node_parser import MarkdownNodeParser, SentenceSplitter
from llama_index.core.utils import get_tokenizer

from benchmarks.datasets import load
from web_tools.errors import WebError
from web_tools.extraction import extract
from web_tools.reading import Document

CHARACTERS = 1500
TOKENS = 350
PAGES = 300
FENCE = re.compile(r"^[ >]*```", re.MULTILINE)


def splitters():
    """By name: each maps Markdown to texts. Those `with paths` also give each text's headings."""
    tokenize = get_tokenizer()

    def tokens(text):
        return len(tokenize(text))

    levels = [("#" * level, f"h{level}") for level in range(1, 7)]
    headers = MarkdownHeaderTextSplitter(levels, strip_headers=False)
    recursive = RecursiveCharacterTextSplitter(chunk_size=CHARACTERS, chunk_overlap=0)
    sections, sentences = MarkdownNodeParser(), SentenceSplitter(chunk_size=TOKENS, chunk_overlap=0)
    return {
        f"{CHARACTERS} characters": {
            "Document.chunks, with paths": lambda text: [
                chunk.text for chunk in Document(text).chunks(CHARACTERS)
            ],
            "LangChain headers + recursive, with paths": lambda text: [
                part.page_content for part in recursive.split_documents(headers.split_text(text))
            ],
            "LangChain MarkdownTextSplitter": MarkdownTextSplitter(
                chunk_size=CHARACTERS, chunk_overlap=0
            ).split_text,
            "LangChain recursive": recursive.split_text,
        },
        f"{TOKENS} tokens": {
            "Document.chunks, with paths": lambda text: [
                chunk.text for chunk in Document(text).chunks(TOKENS, tokens)
            ],
            "LlamaIndex Markdown + sentences, with paths": lambda text: [
                node.text for node in sentences(sections([LlamaDocument(text=text)]))
            ],
            "LlamaIndex SentenceSplitter": sentences.split_text,
            "LangChain recursive": RecursiveCharacterTextSplitter(
                chunk_size=TOKENS, chunk_overlap=0, length_function=tokens
            ).split_text,
        },
    }


def markdown_of(pages):
    for page in pages:
        try:
            yield extract(page["html"], url=page["url"] or "", links=False).markdown
        except WebError:
            continue


def best_time(split, texts):
    times = []
    for _ in range(3):
        start = time.process_time()
        chunks = [chunk for text in texts for chunk in split(text)]
        times.append(time.process_time() - start)
    return min(times), chunks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    texts = list(
        markdown_of(random.Random(0).sample(load(parser.parse_args().data, "wcxb"), PAGES))
    )
    print(f"{len(texts)} pages, {sum(map(len, texts)):,} characters")
    for size, group in splitters().items():
        print(f"\n{size:44} {'CPU ms':>8} {'x ours':>7} {'chunks':>7} {'open fences':>12}")
        ours = None
        for name, split in group.items():
            seconds, chunks = best_time(split, texts)
            ours = ours or seconds
            broken = sum(len(FENCE.findall(chunk)) % 2 for chunk in chunks)
            print(
                f"{name:44} {seconds * 1000:8.1f} {seconds / ours:7.1f} {len(chunks):7} {broken:12}"
            )


if __name__ == "__main__":
    main()
