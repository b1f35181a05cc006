"""The calls that each provider's cassette holds. They suit the live services too."""

from dataclasses import dataclass

from web_tools import WebClient
from web_tools.providers import BY_NAME, Browser, Local, SearchProvider

QUERY = "python asyncio timeout"
PAGE = "https://example.com/"
SEARCHES = {
    "plain": {"max_results": 3},
    "filtered": {
        "max_results": 3,
        "time_range": "year",
        "exclude_domains": ["example.net"],
        "language": "en",
        "region": "US",
        "safesearch": "moderate",
    },
    "news": {"max_results": 2, "news": True},
}
WRONG_KEY = "not-a-valid-key"


@dataclass(frozen=True)
class Case:
    """One provider at one job, with or without a key."""

    name: str
    job: str
    keyed: bool

    def __str__(self):
        return f"{self.job}/{self.name}{'-keyed' * self.keyed}"

    def client(self, network, key):
        settings = {"api_key": key} if self.keyed else {}
        if self.name == "degoog":
            settings["base_url"] = "http://127.0.0.1:4444"
        return WebClient(network=network, **{self.job: [BY_NAME[self.name](**settings)]})


def _cases():
    for name, kind in BY_NAME.items():
        if kind is Browser:  # its requests are another program's
            continue
        jobs = ["search"] * issubclass(kind, SearchProvider) + ["fetch"] * hasattr(kind, "fetch")
        for job in jobs:
            if kind is Local or not kind.needs_key:
                yield Case(name, job, keyed=False)
            if kind is not Local and kind.key_env:
                yield Case(name, job, keyed=True)


CASES = list(_cases())
