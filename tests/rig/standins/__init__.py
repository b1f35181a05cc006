"""Loopback stand-ins for every service, written from the services' documented contracts.

Each is a function that a `Server` can answer with: `Server(SERVICES["brave"])`. `StandIns` serves
them all, and the pages that they find, under their real URLs:

    with StandIns() as internet:
        web = WebClient(network=internet)
"""

import os
import ssl
from contextlib import ExitStack
from unittest import mock

import trustme

from tests.rig.network import PUBLIC
from tests.rig.server import Server
from tests.rig.standins import corpus, engines, metasearch, models, readers
from tests.rig.standins.checks import KEY
from tests.rig.standins.corpus import ARTICLES, NOTHING
from web_tools import Network

__all__ = ["ARTICLES", "HOSTS", "KEY", "NOTHING", "SERVICES", "StandIns"]

HOSTS = {
    "127.0.0.1:8080": metasearch.searxng,
    "127.0.0.1:4444": metasearch.degoog,
    "html.duckduckgo.com": engines.duckduckgo,
    "api.keenable.ai": engines.keenable,
    "api.anysearch.com": engines.anysearch,
    "api.search.brave.com": engines.brave,
    "google.serper.dev": engines.serper,
    "mcp.exa.ai": readers.exa,
    "api.exa.ai": readers.exa,
    "search.parallel.ai": engines.parallel,
    "api.parallel.ai": engines.parallel,
    "api.firecrawl.dev": readers.firecrawl,
    "api.tavily.com": readers.tavily,
    "r.jina.ai": readers.jina,
    "api.minimax.io": models.minimax,
    "api.minimaxi.com": models.minimax,
    "api.deepseek.com": models.deepseek,
    "api.anthropic.com": models.anthropic,
}
SERVICES = {stand_in.__name__: stand_in for stand_in in HOSTS.values()}


class StandIns(Network):
    """A network on which every connection ends at this process's own two servers.

    While it is open, `SSL_CERT_FILE` names the authority that signed their certificate.

    Attributes:
        hosts: The answer for each `Host`. Replace one to script a fault; give further sites to
            the constructor, so that the certificate covers them.
        requests: Every request that came, in order.
    """

    def __init__(self, hosts=None):
        self.hosts = HOSTS | {article.host: corpus.site for article in ARTICLES} | (hosts or {})
        self.requests = []

    def __enter__(self):
        authority = trustme.CA()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*{host.partition(":")[0] for host in self.hosts}).configure_cert(tls)
        self._stack = ExitStack()
        roots = self._stack.enter_context(authority.cert_pem.tempfile())
        self._stack.enter_context(mock.patch.dict(os.environ, SSL_CERT_FILE=roots))
        self._plain, self._secure = Server(self._answer), Server(self._answer, tls=tls)
        self._stack.callback(self._plain.close)
        self._stack.callback(self._secure.close)
        return self

    def __exit__(self, *_):
        self._stack.close()

    @property
    def asked(self):
        """The host of each request so far."""
        return [request.headers["host"] for request in self.requests]

    def _answer(self, request):
        self.requests.append(request)
        return self.hosts[request.headers["host"]]

    async def resolve(self, host):
        if host not in self.hosts:
            raise OSError(f"no such name: {host}")
        return [PUBLIC]

    async def dial(self, address, port):
        return await super().dial("127.0.0.1", (self._secure if port == 443 else self._plain).port)
