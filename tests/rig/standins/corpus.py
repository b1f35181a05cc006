"""The small invented web that the stand-ins search and fetch. Every domain is a reserved one."""

import html
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlsplit

from tests.rig.server import Response

NOTHING = "zzqqxx"  # the one word that finds nothing
FORBIDDEN = "xxqqzz"  # the one word for which a service may refuse a query


@dataclass(frozen=True)
class Article:
    url: str
    title: str
    day: str
    summary: str
    sections: dict

    @property
    def host(self):
        return urlsplit(self.url).hostname

    @property
    def published(self):
        return datetime.fromisoformat(self.day).replace(tzinfo=UTC)

    @property
    def markdown(self):
        parts = (f"## {heading}\n\n{text}" for heading, text in self.sections.items())
        return "\n\n".join([f"# {self.title}", self.summary, *parts])

    @property
    def html(self):
        parts = "\n".join(
            f"<h2>{heading}</h2>\n<p>{html.escape(text, quote=False)}</p>"
            for heading, text in self.sections.items()
        )
        return f"""<!doctype html>
<html lang="en"><head><title>{self.title}</title>
<meta property="article:published_time" content="{self.day}"></head>
<body><nav><a href="/">Home</a> <a href="/about">About</a></nav>
<article><h1>{self.title}</h1>
<p>{html.escape(self.summary, quote=False)}</p>
{parts}
</article>
<footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a></footer></body></html>
"""


ARTICLES = [
    Article(
        "https://docs.example.org/asyncio/timeouts",
        "Timeouts in Python asyncio",
        "2026-11-02",
        "asyncio.timeout() limits how long a block of async code may run. It came in Python 3.11, "
        "and raises TimeoutError when the time is up.",
        {
            "How it works": "When the deadline passes, the context manager cancels the current "
            "task, and turns the CancelledError into a TimeoutError as the block is left. Catch "
            "TimeoutError outside the block, not inside it.",
            "Moving the deadline": "The object that the block yields has a reschedule() method, "
            "which takes a time on the event loop's clock. Pass None to start with no deadline.",
            "Older versions": "Before Python 3.11, use asyncio.wait_for(), which limits one "
            "awaitable and not a whole block.",
        },
    ),
    Article(
        "https://docs.example.org/asyncio/task-groups",
        "Task groups in Python asyncio",
        "2026-10-12",
        "asyncio.TaskGroup runs several tasks at once and waits for them all. If one fails, it "
        "cancels the others.",
        {
            "Errors": "Failures leave the block together, as an ExceptionGroup. Handle them by "
            "type with an except* clause.",
            "Beside gather": "asyncio.gather() passes on the first exception and leaves the other "
            "tasks running. A task group never lets a task outlive its block.",
        },
    ),
    Article(
        "https://blog.example.com/retries-with-jitter",
        "HTTP retries with backoff and jitter",
        "2026-09-21",
        "Retry only the faults that may pass, wait longer each time, and add a random part so "
        "that clients do not all come back together.",
        {
            "What to retry": "A dropped connection, a 429 and most 5xx statuses are worth another "
            "try. A rejected key or a malformed request will fail in the same way again.",
            "Retry-After": "A server may say how long to wait in the Retry-After header, as "
            "seconds or as an HTTP date. Never come back sooner.",
            "A budget for the call": "Bound the total time as well as the number of tries. A "
            "timeout for each read does not stop a server that trickles bytes.",
        },
    ),
    Article(
        "https://blog.example.com/rank-fusion",
        "Merging search results by reciprocal rank fusion",
        "2026-08-30",
        "Reciprocal rank fusion merges ranked lists without their scores: each list gives a "
        "result 1 / (60 + rank), and the sums decide the order.",
        {
            "Why it works": "Scores from two search engines cannot be compared, but ranks can. A "
            "page that several engines put near the top beats one that only one puts first.",
        },
    ),
    Article(
        "https://forum.example.net/t/timeout-never-fires",
        "Why does my asyncio timeout never fire?",
        "2026-12-05",
        "A timeout can only fire at an await. Blocking calls such as time.sleep() hold the event "
        "loop, so the deadline passes unnoticed.",
        {
            "Accepted answer": "Move blocking work to a thread with asyncio.to_thread(), and do "
            "not swallow CancelledError in a broad except clause.",
        },
    ),
    Article(
        "https://example.com/",
        "Example Domain",
        "2026-01-15",
        "This domain is reserved, so that documentation can name a site that belongs to nobody.",
        {"Others": "The names example.org and example.net are set aside for the same purpose."},
    ),
]


def find(query, limit=None, include=(), exclude=()):
    """Articles, those that share most words with `query` first. `site:` operators are obeyed."""
    if NOTHING in query:
        return []
    include = [*(include or ()), *re.findall(r"(?<!-)site:([\w.-]+)", query)]
    exclude = [*(exclude or ()), *re.findall(r"-site:([\w.-]+)", query)]
    wanted = _words(re.sub(r"site:\S+", "", query))
    allowed = [
        article
        for article in ARTICLES
        if (not include or _under(article.host, include)) and not _under(article.host, exclude)
    ]
    allowed.sort(key=lambda article: -len(wanted & _words(f"{article.title} {article.summary}")))
    return allowed[:limit]


def at(url):
    return next((article for article in ARTICLES if article.url == url), None)


def site(request):
    """The web server of every article."""
    article = at(f"https://{request.headers['host']}{request.path}")
    return article.html if article else Response("<h1>Not found</h1>", 404)


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _under(host, domains):
    return any(f".{host}".endswith(f".{domain.lstrip('.')}") for domain in domains)
