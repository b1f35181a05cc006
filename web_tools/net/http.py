"""The HTTP that a provider is handed for its turn."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from web_tools.errors import BadReplyError, ConfigError, PageError, WebError
from web_tools.net.body import ACCEPT_ENCODING, read_capped
from web_tools.net.connections import Connections, Route
from web_tools.net.reply import Reply
from web_tools.net.urls import parse_url

_MAX_REPLY_BYTES = 25_000_000
_HEADERS = {
    "user-agent": "agent-web-tools",
    "accept": "application/json",
    "accept-encoding": ACCEPT_ENCODING,
}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"([!-~]([ -~]*[!-~])?)?")
# Hiding anything shorter would garble messages and protect nothing.
_SHORTEST_SECRET = 4


def check_headers(setting: str, headers: Mapping[str, str]) -> None:
    """Refuse what cannot be sent as a header, without quoting it."""
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise ConfigError(
                f"{setting} must be printable ASCII, with no line break or outer space."
            )


def basic_auth_header(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


@dataclass(kw_only=True, repr=False)
class Http:
    """Makes a provider's requests: no redirects, no cookies, a capped body, typed errors.

    Attributes:
        key: The provider's key for this call, or None.
        key_source: Where it came from, such as `$EXA_API_KEY`.
        endpoint: Where the last request went, with secrets removed.
    """

    connections: Connections
    route: Route
    diagnose: Callable[[Reply], WebError | None]
    secrets: Callable[[], Iterable[str]]
    key: str | None = None
    key_source: str | None = None
    endpoint: str | None = None

    async def get(self, url: str, **options: Any) -> Reply:
        """Send a GET. The options are those of `request`."""
        return await self.request("GET", url, **options)

    async def post(self, url: str, **options: Any) -> Reply:
        """Send a POST. The options are those of `request`."""
        return await self.request("POST", url, **options)

    async def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        form: Mapping[str, Any] | None = None,
        headers: Mapping[str, str | None] | None = None,
        connect_timeout: float | None = None,
    ) -> Reply:
        """Send a request and return a good reply, or raise what the provider's `diagnose` finds.

        Entries whose value is None are left out of `params`, `json`, `form` and `headers`.
        """
        target = parse_url(url, credentials=True)
        self.endpoint = self.redact(str(target.copy_with(userinfo=b"", query=None)))
        sent = httpx.Headers(_HEADERS)
        if target.userinfo:
            sent["authorization"] = basic_auth_header(target.username, target.password)
            target = target.copy_with(userinfo=b"")
        sent.update(present(headers))
        request = httpx.Request(
            method,
            target.copy_merge_params(present(params)) if params else target,
            json=present(json) or None,
            data=present(form),
            headers=sent,
            extensions={"timeout": {"connect": connect_timeout}},
        )
        async with self.connections.send(request, self.route) as response:
            try:
                body = await read_capped(response, lambda _head: _MAX_REPLY_BYTES)
            except PageError as error:
                raise BadReplyError(str(error)) from None
        reply = Reply(response.status_code, response.headers, body)
        if failure := self.diagnose(reply):
            raise failure
        return reply

    def redact(self, text: str) -> str:
        """`text` with this provider's secrets hidden."""
        for secret in sorted([self.key or "", *self.secrets()], key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "/***" if secret.startswith("/") else "***")
        return text


def present(fields: Mapping[str, Any] | None) -> dict[str, Any]:
    """`fields` without those that are None."""
    return {name: value for name, value in (fields or {}).items() if value is not None}
