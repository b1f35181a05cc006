"""One way to render pages, in a process of its own: a URL on each line in, its text as JSON out.

It runs as a plain script, since the peers may be installed in another environment.
"""

import asyncio
import json
import os
import sys
from functools import partialmethod

# It waits two seconds, scrolls, and reads frames and shadow roots.
_TUNED = {
    "delay_before_return_html": 2,
    "scan_full_page": True,
    "process_iframes": True,
    "flatten_shadow_dom": True,
}


def ours(executable):
    from web_tools import WebClient
    from web_tools.providers import Browser

    browser = Browser(executable=executable, sandbox=os.geteuid() != 0)
    web = WebClient(fetch=browser, allow_networks=["127.0.0.0/8"])
    return lambda url: web.fetch(url).markdown


def crawl4ai(executable, **settings):
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CrawlerRunConfig
    from playwright.async_api import BrowserType

    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=executable)
    run = asyncio.Runner().run
    crawler = run(AsyncWebCrawler(config=BrowserConfig(verbose=False)).start())
    config = CrawlerRunConfig(verbose=False, **settings)
    return lambda url: str(run(crawler.arun(url, config)).markdown or "")


def langchain(executable):
    from langchain_community.document_loaders.url_playwright import (
        PlaywrightEvaluator,
        PlaywrightURLLoader,
    )
    from playwright.sync_api import BrowserType

    class ShownText(PlaywrightEvaluator):
        """Its default downloads a language model. This one is quicker."""

        evaluate_async = None

        def evaluate(self, page, _browser, _response):
            return page.inner_text("body")

    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=executable)
    urls = []  # read one by one, so that one browser serves them all
    pages = PlaywrightURLLoader(
        iter(urls.pop, None), continue_on_failure=False, evaluator=ShownText()
    ).lazy_load()
    return lambda url: urls.append(url) or next(pages).page_content


WAYS = {
    "ours": ours,
    "crawl4ai-tuned": lambda executable: crawl4ai(executable, **_TUNED),
    "crawl4ai": crawl4ai,
    "langchain": langchain,
}

if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    read = WAYS[sys.argv[1]](sys.argv[2])
    for line in sys.stdin:
        try:
            text = read(line.strip())
        except Exception as error:
            print(repr(error))
            text = ""
        print(json.dumps(text), file=answers, flush=True)
