"""What a competent user would build in place of `focus`. Needs PyStemmer."""

import math
import re
import statistics
from collections import Counter

import Stemmer
from langchain_text_splitters import RecursiveCharacterTextSplitter

from web_tools.reading import without_links

STEMMERS = {"de": "german", "ru": "russian", "ar": "arabic"}
SEPARATORS = ["\n\n", r"(?<=[.!?؟]) |(?<=[。！？])", "\n", " ", ""]
# Runs of Chinese or Japanese, runs of Thai, and words.
TOKEN = re.compile("([\u3040-\u9fff]+)|([\u0e00-\u0e7f]+)|([^\\W_\u3040-\u9fff\u0e00-\u0e7f]+)")
ARABIC_VOWELS = re.compile("[\u064b-\u065f]")


class BM25:
    """Okapi BM25 over chunks of one `size`, told the page's language.

    Its terms are Snowball stems; single characters and pairs in Chinese, and triples in Thai.
    """

    def __init__(self, markdown, language, size):
        self.stemmer = Stemmer.Stemmer(STEMMERS.get(language, "english"))
        splitter = RecursiveCharacterTextSplitter(
            SEPARATORS, is_separator_regex=True, chunk_size=size, chunk_overlap=0
        )
        self.chunks = splitter.split_text(markdown)
        bags = [Counter(self.terms(without_links(chunk))) for chunk in self.chunks]
        usual = statistics.mean([bag.total() for bag in bags] or [1]) or 1
        self.postings = {}
        for at, bag in enumerate(bags):
            damping = 1.2 * (0.25 + 0.75 * bag.total() / usual)
            for term, times in bag.items():
                self.postings.setdefault(term, {})[at] = times / (times + damping)

    def terms(self, text):
        for chinese, thai, word in TOKEN.findall(ARABIC_VOWELS.sub("", text.lower())):
            yield from chinese
            yield from (chinese[at : at + 2] for at in range(len(chinese) - 1))
            yield from (thai[at : at + 3] for at in range(len(thai) - 2))
            if word:
                yield self.stemmer.stemWord(word)

    def focus(self, question, budget):
        """The best chunks in page order, the last of them cut to fill the budget."""
        scores = Counter()
        for term in dict.fromkeys(self.terms(question)):
            holders = self.postings.get(term, {})
            rarity = math.log(1 + (len(self.chunks) - len(holders) + 0.5) / (len(holders) + 0.5))
            scores.update({at: rarity * gain for at, gain in holders.items()})
        chosen = {}
        for at, _ in scores.most_common():
            if budget > 0:
                chosen[at] = self.chunks[at][:budget]
                budget -= len(chosen[at]) + 1
        return "\n".join(chosen[at] for at in sorted(chosen))
