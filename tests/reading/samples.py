"""Seeded Markdown with every kind of block."""

import random

from markdown_it import MarkdownIt

WORDS = "tide gauge ferry harbour level sensor pier vent spring neap datum chart 潮汐 é".split()  # noqa: SIM905
PARSER = MarkdownIt().enable("table")


def random_page(seed):
    rng = random.Random(seed)

    def words(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))

    def lines(write, most):
        return "\n".join(write() for _ in range(rng.randint(1, most)))

    def code():
        fence = rng.choice(["```", "~~~", "````"])
        body = lines(lambda: rng.choice(["# ", "    ", "", "\n", "| "]) + words(5), 30)
        return f"{fence}python\n{body}\n{fence}"

    makers = [
        lambda: f"{'#' * rng.randint(1, 4)} {words(4)}",
        lambda: " ".join(f"{words(14).capitalize()}." for _ in range(rng.randint(1, 12))),
        lambda: lines(lambda: f"- {words(8)}", 12),
        lambda: (
            "| Key | Value |\n| --- | --- |\n" + lines(lambda: f"| {words(2)} | {words(5)} |", 25)
        ),
        code,
        lambda: f"**{words(4)}**",
    ]
    return "\n\n".join(rng.choice(makers)() for _ in range(rng.randint(1, 25)))


def has_open_fence(markdown):
    return PARSER.parse(markdown + "\n\nafter")[-1].type == "fence"


def has_headless_row(markdown):
    return any(
        token.type == "inline" and token.content.startswith("|") for token in PARSER.parse(markdown)
    )


def filler(sections=30):
    sentence = "The harbour office keeps a record of every crossing, and files it each evening. "
    return "".join(f"## Part {number}\n\n{sentence * 4}\n\n" for number in range(sections))


def table(rows):
    body = "".join(f"| gauge{number} | {number * 7} cm |\n" for number in range(rows))
    return f"| Station | Level |\n| --- | --- |\n{body}"
