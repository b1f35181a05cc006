"""How often `focus` keeps the answer in 2,000 characters, and how long it takes.

The questions in focus_questions.jsonl are model-labelled. They were written from random excerpts
of 28 WCXB pages (Murrough Foley, CC BY 4.0), before any result was seen.
"""

import argparse
import json
import math
import re
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.datasets import load
from web_tools.extraction import extract
from web_tools.reading import Document, without_links

BUDGET = 2000
TIMED_LENGTH = 200_000


def head_cut(markdown):
    return lambda question: markdown[:BUDGET]


def word_bm25(markdown):
    """The usual recipe: Okapi BM25 over the words of paragraphs, best first, up to the budget."""
    paragraphs = markdown.split("\n\n")
    bags = [Counter(re.findall(r"\w+", paragraph.lower())) for paragraph in paragraphs]
    holders = Counter(word for bag in bags for word in bag)
    usual = statistics.mean(bag.total() for bag in bags) or 1

    def score(bag, words):
        damping = 1.2 * (0.25 + 0.75 * bag.total() / usual)
        return sum(
            math.log(1 + (len(bags) - holders[word] + 0.5) / (holders[word] + 0.5))
            * bag[word]
            / (bag[word] + damping)
            for word in words
        )

    def answer(question):
        words = set(re.findall(r"\w+", question.lower()))
        order = sorted(range(len(bags)), key=lambda at: -score(bags[at], words))
        return "\n\n".join(paragraphs[at] for at in order)[:BUDGET]

    return answer


def focus(markdown):
    document = Document(markdown)
    return lambda question: document.focus(question, BUDGET)


METHODS = {"head cut": head_cut, "word BM25": word_bm25, "focus": focus}


def xquad_pages(folder):
    for page in load(folder, "questions"):
        sections = ([f"## {each['heading']}", *each["paragraphs"]] for each in page["sections"])
        yield page["kind"], "\n\n".join(map("\n\n".join, sections)), page["questions"]


def real_pages(folder):
    """Pages as `extract` gives them by default, links included."""
    questions = defaultdict(list)
    for line in Path(__file__).with_name("focus_questions.jsonl").read_text("utf-8").splitlines():
        question = json.loads(line)
        questions[question["url"]].append(question)
    for page in load(folder, "wcxb"):
        if asked := questions.pop(page["url"], None):
            yield page["kind"], extract(page["html"], url=page["url"]).markdown, asked


def as_written(answer, text):
    return answer in text


def as_read(answer, text):
    def seen(markdown):
        return " ".join(re.sub(r"[\\*`]", "", without_links(markdown)).lower().split())

    return seen(answer) in seen(text)


def report_answers(pages, holds):
    kept = {name: defaultdict(list) for name in ("whole page", *METHODS)}
    for kind, markdown, questions in pages:
        readers = {name: method(markdown) for name, method in METHODS.items()}
        for question in questions:
            texts = {name: read(question["question"]) for name, read in readers.items()}
            assert all(len(text) <= BUDGET for text in texts.values())
            for name, text in {"whole page": markdown, **texts}.items():
                for column in ("all", kind):
                    kept[name][column].append(holds(question["answer"], text))
    print(" " * 12, *(f"{f'{kind} ({len(hits)})':>18}" for kind, hits in kept["focus"].items()))
    for name, columns in kept.items():
        print(f"{name:12}", *(f"{statistics.mean(hits):18.3f}" for hits in columns.values()))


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
    folder = parser.parse_args().data
    xquad, real = list(xquad_pages(folder)), list(real_pages(folder))
    report_answers(xquad, as_written)
    report_answers(real, as_read)
    report_speed(xquad + real)


if __name__ == "__main__":
    main()
