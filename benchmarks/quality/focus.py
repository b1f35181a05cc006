"""How often `focus` keeps the answer, in how many characters, and how long it takes.

Pages that the weights are fitted on are scored with weights fitted without them. `--reranker` needs
sentence-transformers, and takes about two seconds a question.
"""

import argparse
import math
import random
import statistics
import time
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.quality.focus_baselines import BM25
from benchmarks.quality.focus_data import FOLDS, held_out_pages, letters, training_pages, xquad
from training.focus import examples, fit
from web_tools.reading import Document
from web_tools.reading.scoring import WEIGHTS

BUDGET = 2000
TOOL_BUDGET = 12_000
BM25_SIZES = (250, 500, 1000)
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
UNRELATED_QUESTIONS = 5
TIMED_LENGTH = 200_000


def cross_validated(pages):
    """Each page, with weights that were fitted without its fold."""
    found = [list(examples(page)) for page in pages]
    weights = [
        fit([each for at, some in enumerate(found) if at % FOLDS != fold for each in some])
        for fold in range(FOLDS)
    ]
    return [(page, weights[at % FOLDS]) for at, page in enumerate(pages)]


def readers(page, reranker):
    """By name, functions from a question to the text that is returned for it."""
    document = Document(page.markdown)
    found = {
        "whole page": lambda question: page.markdown,
        "head cut": lambda question: page.markdown[:BUDGET],
    }
    for size in BM25_SIZES:
        bm25 = BM25(page.markdown, page.kind, size)
        for budget in (BUDGET, 2 * BUDGET):
            found[f"BM25 by {size} in {budget}"] = partial(bm25.focus, budget=budget)
    for budget in (BUDGET // 2, BUDGET, TOOL_BUDGET):
        found[f"focus in {budget}"] = focus = partial(document.focus, max_chars=budget)
        if reranker:
            found[f"reranked in {budget}"] = partial(focus, reranker=reranker)
    return found


def report_answers(pages, reranker=None):
    replies = defaultdict(lambda: defaultdict(list))
    for page, weights in pages:
        with patch.dict(WEIGHTS, weights):
            for name, read in readers(page, reranker).items():
                for question in page.questions:
                    text = read(question["question"])
                    # Answers on web pages were written without their Markdown.
                    seen = letters if "url" in question else str
                    reply = seen(question["answer"]) in seen(text), len(text)
                    replies[name]["all"].append(reply)
                    replies[name][page.kind].append(reply)
    kinds = (f"{kind} ({len(found)})" for kind, found in replies["head cut"].items())
    print(f"\n{'answers kept, median size':26}", *(f"{kind:>19}" for kind in kinds))
    for name, columns in replies.items():
        cells = (zip(*found, strict=True) for found in columns.values())
        figures = (f"{statistics.mean(a):12.4f}{statistics.median(b):7.0f}" for a, b in cells)
        print(f"{name:26}", *figures)


def report_misses(pages, others):
    """Asks each of `pages` some questions that were written for `others`."""
    questions = [each["question"] for page in others for each in page.questions]
    rng, kinds, sizes = random.Random(0), Counter(), []
    for page in pages:
        document = Document(page.markdown)
        for question in rng.sample(questions, UNRELATED_QUESTIONS):
            excerpt = document.excerpt(question, TOOL_BUDGET)
            names_words = excerpt.text.startswith("[Words not on this page")
            kinds["miss" if excerpt.is_miss else "names absent words" if names_words else "no"] += 1
            sizes.append(len(excerpt.text))
    print(f"\nUnrelated questions: {dict(kinds)}, median size {statistics.median(sizes):.0f}")


def cross_encoder():
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(RERANKER)

    @cache
    def scores(query, passages):
        return model.predict([(query, passage) for passage in passages], batch_size=4)

    return lambda query, passages: scores(query, tuple(passages))


def milliseconds(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return (time.process_time() - start) * 1000


def report_speed(pages):
    print(f"CPU ms on {TIMED_LENGTH:,} characters, with NumPy already imported")
    by_kind = defaultdict(lambda: ([], []))
    for kind, markdown, questions in pages:
        by_kind[kind][0].append(markdown)
        by_kind[kind][1].extend(question["question"] for question in questions)
    for kind, (texts, questions) in by_kind.items():
        text = "\n\n".join(texts)
        text = (text * math.ceil(TIMED_LENGTH / len(text)))[:TIMED_LENGTH]
        first = [milliseconds(Document(text).focus, question) for question in questions[:15]]
        document = Document(text)
        document.focus("warm")
        later = [milliseconds(document.focus, question) for question in questions[:200]]
        print(
            f"{kind:14} first: median {statistics.median(first):5.1f}, worst {max(first):5.1f}"
            f"   later: median {statistics.median(later):4.1f}, worst {max(later):4.1f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--manuals", type=Path, required=True)
    parser.add_argument("--reranker", action="store_true", help=f"also rerank with {RERANKER}")
    arguments = parser.parse_args()
    reranker = cross_encoder() if arguments.reranker else None
    trained = training_pages(arguments.data, arguments.manuals)
    languages, real = list(xquad(arguments.data)), list(held_out_pages(arguments.data))
    folded = cross_validated(trained)
    report_answers([each for each in folded if each[0].kind == "papers"], reranker)
    report_answers([each for each in folded if each[0].kind != "papers"])
    report_answers([(page, {}) for page in real], reranker)
    report_answers([(page, {}) for page in languages])
    papers = [page for page in trained if page.kind == "papers"]
    report_misses([page for page in trained + real if page.kind != "papers"], papers)
    report_speed(languages + real)


if __name__ == "__main__":
    main()
