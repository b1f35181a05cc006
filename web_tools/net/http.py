"""The HTTP that a provider is handed for its turn."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from web_tools._common.text import one_line
from web_tools.errors import BadReplyError, ConfigError, PageError, WebError
from web_tools.net.body import ACCEPT_ENCODING, read_capped
from web_tools.net.connections import Connections, Route, build_request
from web_tools.net.reply import Reply
from web_tools.net.secrets import (
    basic_auth_header,
    credentials_among,
    hide,
    hide_in_body,
    unmistakable,
)
from web_tools.net.urls import parse_url

_MAX_REPLY_BYTES = 25_000_000
_HEADERS = {
    "user-agent": "agent-web-tools",
    "accept": "application/json",
    "accept-encoding": ACCEPT_ENCODING,
}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"([!-~]([ -~]*[!-~])?)?")
_LONGEST_MESSAGE = 20_000


def check_headers(setting: str, headers: Mapping[str, str]) -> None:
    """Refuse what cannot be sent as a header, without quoting it."""
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise ConfigError(
                f"{setting} must be printable ASCII, with no line break or outer space."
            )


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
        sent = dict(_HEADERS)
        if target.userinfo:
            sent["authorization"] = basic_auth_header(target.username, target.password)
            target = target.copy_with(userinfo=b"")
        self.endpoint = hide(str(target).partition("?")[0], [self.key or "", *self.secrets()])
        sent.update(present(headers))
        request = build_request(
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
        # A gateway may echo the request, and a reader may be sent to a page that does.
        secrets = unmistakable([self.key or "", *credentials_among(sent), *self.route.secrets()])
        reply = Reply(response.status_code, response.headers, hide_in_body(body, secrets))
        if failure := self.diagnose(reply):
            raise failure
        return reply

    def redact(self, text: str) -> str:
        """`text` as one line, with this provider's secrets and its proxy's hidden."""
        secrets = [self.key or "", *self.secrets(), *self.route.secrets()]
        return hide(one_line(text, _LONGEST_MESSAGE) or "", secrets)


def present(fields: Mapping[str, Any] | None) -> dict[str, Any]:
    """`fields` without those that are None."""
    return {name: value for name, value in (fields or {}).items() if value is not None}
