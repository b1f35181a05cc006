"""A query as weighted n-grams, and the strings in it that should be found exactly."""

import re

import numpy as np

from web_tools.reading.terms import SPACE, fold, grams, is_dense

# Past this, a query is a pasted document, and its start says as much as the rest.
_LONGEST_QUERY = 1000
_MOST_EXACT = 8
_FILLER_WEIGHT = 0.15
# The words of a question, not of its answer. Pages use them too rarely for IDF to discount them.
_FILLER = re.compile(
    "a|about|an|and|are|as|at|be|by|can|could|did|do|does|for|from|has|have|how|i|if|in|is|it|many"
    "|me|much|my|of|on|or|s|should|that|the|there|this|to|was|we|were|what|when|where|which|who"
    "|why|will|with|would|you|your"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai, Lao, Burmese, Khmer
_QUOTED = re.compile(r'["“„«「`]([^"“”„«»「」`]+)["”“»」`]')
_TOKEN = re.compile(r"[!-~]+")
_IDENTIFIER = re.compile(r"\w[_./:@=]+\w|[a-z][A-Z]|[A-Za-z]-?\d|^--?\w|\w[+#]|^[$@_]\w|^\W{2,}$")


class Question:
    """What to look for.

    Attributes:
        hashes: The distinct n-grams, sorted.
        weights: How much each counts, before its rarity is known.
        words: For each word that carries meaning, the indexes of its n-grams.
        phrases: Folded strings that count extra when found whole.
        literals: Lower-case strings that count extra when found with their punctuation.
    """

    def __init__(self, text: str) -> None:
        text = text[:_LONGEST_QUERY]
        folded = fold(text)
        words = folded.text.split()
        hashes, places = grams(folded.codes)
        word_of = np.cumsum(folded.codes == SPACE)[places] - 1
        is_filler = np.array([bool(_FILLER.fullmatch(word)) for word in words], np.bool_)
        if is_filler.all():
            is_filler[:] = False
        # A long word has more grams than a short one, but should not count for that much more.
        sizes = np.minimum(np.bincount(word_of, minlength=len(words)), 10)
        weights = (np.where(is_filler, _FILLER_WEIGHT, 1.0) / np.maximum(sizes, 1) ** 0.5)[word_of]
        self.hashes, terms = np.unique(hashes, return_inverse=True)
        self.weights = np.zeros(len(self.hashes))
        np.maximum.at(self.weights, terms, weights)
        self.words = []
        for word in np.flatnonzero(~is_filler):
            own = terms[word_of == word]
            # Where no spaces mark the words, any two grams in a row may be one.
            is_clause = _UNSPACED.match(words[word]) and len(own) > 2
            self.words += [own[at : at + 2] for at in range(len(own) - 1)] if is_clause else [own]

        tokens = (token.lstrip("\"'`([").rstrip("\"'`()],.;:?!") for token in _TOKEN.findall(text))
        identifiers = [token for token in tokens if _IDENTIFIER.search(token)]
        phrases = map(_phrase, [text, *_QUOTED.findall(text), *identifiers][:_MOST_EXACT])
        self.phrases = list(dict.fromkeys(filter(None, phrases)))
        self.literals = list(
            dict.fromkeys(name.lower() for name in identifiers if not name.isalnum())
        )[:_MOST_EXACT]


def _phrase(text: str) -> str:
    """`text` folded, keeping the spaces around it only in scripts that write them."""
    folded = fold(text)
    phrase = folded.text
    unspaced = is_dense(folded.codes).any() or _UNSPACED.search(phrase)
    return phrase.strip() if unspaced or phrase.isspace() else phrase
