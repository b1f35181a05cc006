"""Pages with questions, for measuring `focus` and for fitting its weights.

The questions in the two .jsonl files are model-labelled. They were written from random excerpts,
before any result was seen. focus_questions.jsonl is on 28 WCXB pages (Murrough Foley, CC BY 4.0),
and is never trained on. focus_training_questions.jsonl is on the manuals and other WCXB pages.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.datasets import load
from benchmarks.manuals import MANUALS, load_manual
from web_tools.errors import WebError
from web_tools.extraction import extract
from web_tools.reading import without_links

FOLDS = 5


class Asked(NamedTuple):
    """A page, and a `question` and an `answer` for each of its questions."""

    kind: str
    markdown: str
    questions: list[dict]


def papers(folder: Path) -> list[Asked]:
    return [Asked("papers", page["text"], page["questions"]) for page in load(folder, "papers")]


def xquad(folder: Path) -> Iterator[Asked]:
    for page in load(folder, "questions"):
        sections = ([f"## {each['heading']}", *each["paragraphs"]] for each in page["sections"])
        yield Asked(page["kind"], "\n\n".join(map("\n\n".join, sections)), page["questions"])


def held_out_pages(folder: Path) -> Iterator[Asked]:
    return _extracted("focus_questions.jsonl", load(folder, "wcxb"))


def training_pages(folder: Path, manuals: Path) -> list[Asked]:
    """What the weights are fitted on. A page's fold is its place here, modulo `FOLDS`."""
    pages = (page for name in MANUALS for page in load_manual(manuals, name))
    found = _extracted("focus_training_questions.jsonl", [*pages, *load(folder, "wcxb")])
    return papers(folder) + [page._replace(kind="manuals, web") for page in found]


def letters(markdown: str) -> str:
    """What a reader sees, without the spaces and marks that extraction may write differently."""
    return "".join(filter(str.isalnum, without_links(markdown).casefold()))


def _extracted(file: str, pages: Iterable[dict]) -> Iterator[Asked]:
    """Pages as `extract` gives them by default, links included."""
    questions = defaultdict(list)
    for line in Path(__file__).with_name(file).read_text("utf-8").splitlines():
        question = json.loads(line)
        questions[question["url"]].append(question)
    for page in pages:
        if asked := questions.pop(page["url"], None):
            try:
                markdown = extract(page["html"], url=page["url"]).markdown
            except WebError:  # Its questions still count, as lost by every method.
                markdown = ""
            yield Asked(page["kind"], markdown, asked)
