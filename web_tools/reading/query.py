"""A query as weighted n-grams, and the strings in it that should be found exactly."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from web_tools.reading.terms import DENSE_RANGES, fold, grams

# Past this, a query is a pasted document, and its start says as much as the rest.
_LONGEST_QUERY = 1000
_MOST_EXACT = 8
_MOST_WORDS = 48
_FILLER_WEIGHT = 0.15
_PART_WEIGHT = 0.5  # of a character or a few, in a script with no spaces
_TAPER = 0.3
# The words of a question, not of its answer. Pages use them too rarely for IDF to discount them.
_FILLER = re.compile(
    "a|about|an|and|are|as|at|be|by|can|could|did|do|does|for|from|has|have|how|i|if|in|is|it|many"
    "|me|much|my|of|on|or|s|should|that|the|there|this|to|was|we|were|what|when|where|which|who"
    "|why|will|with|would|you|your|any|been|being|into|its|some|than|their|these|they|those|whom"
    "|whose|vs"
    # Question words in German, French, Spanish, Portuguese, Italian, Russian, Arabic and Chinese.
    "|wer|wen|wem|wie|wo|wann|warum|welche[mnrs]?|viele?|que|qui|quoi|quel(?:le)?s?|quand|combien"
    "|pourquoi|como|cual(?:es)?|cuando|cuant[oa]s?|donde|quien|qual[ei]?|quando|quant[oaie]s?|quem"
    "|что|кто|где|когда|почему|сколько|как(?:[оиаую]\\w{1,2})?|ما|ماذا|متي|اين|كيف|كم|لماذا"
    "|[什么哪谁吗]"
)
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
_DENSE = "".join(f"{low:c}-{high:c}" for low, high in DENSE_RANGES)
_WORD = re.compile(f"(?P<whole>[^ {_DENSE}{_UNSPACED}]+)|[{_DENSE}]|[{_UNSPACED}]{{1,3}}")
_QUOTED = re.compile(r'["“„«「`]([^"“”„«»「」`]+)["”“»」`]')
_TOKEN = re.compile(r"[!-~]+")
_IDENTIFIER = re.compile(r"\w[_./:@=]+\w|[a-z][A-Z]|[A-Za-z]-?\d|^--?\w|\w[+#]|^[$@_]\w|^\W{2,}$")
# A name such as COVID-19 is more often what the page is about than what the query singles out.
_NAME = re.compile(r"[A-Z][A-Za-z0-9/-]*")
_NAME_WEIGHT = 0.25


class Word(NamedTuple):
    """A word of a query; where no spaces mark the words, a character or a few.

    Attributes:
        text: It as it was typed. Empty if it is not a whole word.
        shares: How much of it each of the query's n-grams stands for.
    """

    text: str
    folded: str
    shares: NDArray[np.float64]
    weight: float

    @property
    def is_filler(self) -> bool:
        return self.weight < _PART_WEIGHT


class Question:
    """What to look for.

    Attributes:
        hashes: The distinct n-grams, sorted.
        weights: How much each counts, before its rarity is known.
        words: Its first distinct words.
        phrases: Folded strings that count extra when found whole, and by how much.
        literals: Lower-case strings that count extra with their punctuation, and by how much.
    """

    def __init__(self, text: str) -> None:
        text = text[:_LONGEST_QUERY]
        folded = fold(text)
        hashes, places = grams(folded.codes)
        self.hashes, terms = np.unique(hashes, return_inverse=True)
        self.weights = np.zeros(len(self.hashes))
        found = list(_WORD.finditer(folded.text))
        is_all_filler = all(_FILLER.fullmatch(match[0]) for match in found)
        words: dict[bytes, Word] = {}
        for match in found:
            start, end = match.span()
            if not len(own := terms[(start <= places) & (places < end)]):
                continue
            weight = 1.0 if is_all_filler or not _FILLER.fullmatch(match[0]) else _FILLER_WEIGHT
            weight *= 1.0 if match["whole"] else _PART_WEIGHT
            # A long word has more grams than a short one, but should not count for that much more.
            self.weights[own] = self.weights[own].clip(min=weight / min(len(own), 10) ** 0.5)
            # The start of a word says more than its ending, which grammar changes.
            shares = np.bincount(own, 1 - _TAPER * np.arange(len(own)) / len(own), len(self.hashes))
            typed = text[folded.offsets[start] : folded.offsets[end]] if match["whole"] else ""
            words.setdefault(own.tobytes(), Word(typed, match[0], shares / shares.sum(), weight))
        self.words = sorted(words.values(), key=lambda word: word.is_filler)[:_MOST_WORDS]

        tokens = (token.lstrip("\"'`([").rstrip("\"'`()],.;:?!") for token in _TOKEN.findall(text))
        names = [token for token in tokens if _IDENTIFIER.search(token)][:_MOST_EXACT]
        self.phrases = dict.fromkeys(map(_phrase, names), _NAME_WEIGHT)
        self.phrases |= dict.fromkeys(
            map(_phrase, [text, *_QUOTED.findall(text)][:_MOST_EXACT]), 1.0
        )
        self.phrases.pop("", None)
        self.literals = {
            name.lower(): _NAME_WEIGHT if _NAME.fullmatch(name) else 1.0
            for name in names
            if not name.isalnum()
        }


def _phrase(text: str) -> str:
    """`text` folded, keeping the spaces around it only in scripts that write them."""
    phrase = fold(text).text
    unspaced = not all(match["whole"] for match in _WORD.finditer(phrase))
    return phrase.strip() if unspaced or phrase.isspace() else phrase
