"""Finds secrets in what a server sends back, however it has escaped them."""

import hashlib
import re
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from web_tools.net.urls import URL

T = TypeVar("T")

# Hiding anything shorter would garble messages and protect nothing.
_SHORTEST_SECRET = 4
# A page is data, so only what is surely a credential is hidden there: `theme=dark` is none.
_UNMISTAKABLE = re.compile(r".{12,}|(?=.*\d)(?=.*[a-z]).{8,}", re.IGNORECASE | re.DOTALL)
_CREDENTIAL_NAME = re.compile(r"auth|key|token|secret|pass|sess|sid|jwt|sig|cred|cookie", re.I)
# One that names its scheme, or is longer than an ID and no URL.
_CREDENTIAL_VALUE = re.compile(r"(bearer|basic|token) \S+|(?!.*://)\S{40,}", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(rf"{_CREDENTIAL_NAME.pattern}|code|otp|pin|pwd|ticket", re.I)
_PARAMETER = re.compile(r"(?<=[?&;])([^=?&;]*=)?([^?&;]*)")


def fingerprint(*secrets: str | None) -> str:
    """Tells one set of secrets from another, without holding them."""
    return hashlib.sha256(repr(secrets).encode()).hexdigest()


def url_for_logs(url: URL) -> str:
    """`url` with no password or fragment, and no parameter whose name or value may be a secret."""

    def masked(parameter: re.Match[str]) -> str:
        name, value = parameter[1] or "", parameter[2]
        is_secret = _SECRET_PARAMETER.search(unquote(name)) or _UNMISTAKABLE.fullmatch(value)
        return f"{name}***" if is_secret else parameter[0]

    return f"{url.scheme}://{url.netloc.decode()}{_PARAMETER.sub(masked, url.raw_path.decode())}"


def basic_auth_header(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode(errors="replace")).decode()


def passwords_in(url: URL) -> Iterator[str]:
    """The password of `url`, plain and as it is sent. A user name alone is a token."""
    if url.userinfo:
        yield url.password or url.username
        yield basic_auth_header(url.username, url.password).split()[1]


def credentials_among(pairs: Mapping[str, str]) -> Iterator[str]:
    """The values of those headers or cookies that sign a user in, with no `Bearer` before them."""
    for name, value in pairs.items():
        if name.lower() == "cookie":
            yield from credentials_among(dict(re.findall(r"([^=;]+)=([^;]+)", value)))
        elif _CREDENTIAL_NAME.search(name) or _CREDENTIAL_VALUE.fullmatch(value):
            scheme, _, token = value.strip().rpartition(" ")
            yield from {token.strip('"'), unquote(token).strip('"')}  # a cookie may be either
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    user, _, password = b64decode(token).decode().partition(":")
                    yield password or user


def unmistakable(secrets: Iterable[str]) -> tuple[str, ...]:
    """Those of `secrets` that are too long or too odd to stand in a page or a URL by chance."""
    return tuple(filter(_UNMISTAKABLE.fullmatch, secrets))


def hide(text: str, secrets: Iterable[str]) -> str:
    """`text` with asterisks for each of `secrets`. A secret path keeps its first slash."""
    for secret in sorted(set(secrets), key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = _spellings(secret).sub("/***" if secret.startswith("/") else "***", text)
    return text


def hide_in_body(body: bytes, secrets: Collection[str]) -> bytes:
    """`hide`, for a body in UTF-8 or any other superset of ASCII."""
    if not secrets:
        return body
    return hide(body.decode(errors="surrogateescape"), secrets).encode(errors="surrogateescape")


def hide_in_fields(value: T, secrets: Collection[str]) -> T:
    """`hide`, for every string in a dataclass or a tuple."""
    hidden: Any = value
    if isinstance(value, str):
        hidden = hide(value, secrets)
    elif isinstance(value, tuple):
        hidden = tuple(hide_in_fields(item, secrets) for item in value)
    elif is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        hidden = replace(value, **{n: hide_in_fields(part, secrets) for n, part in parts.items()})
    return cast(T, hidden)


@lru_cache
def _spellings(secret: str) -> re.Pattern[str]:
    # A line's end or a tag may split a token. Without a digit, that could be ordinary words.
    gap = r"\s?" if re.search(r"\d", secret) else ""
    return re.compile(gap.join(map(_escapes, secret)), re.IGNORECASE)


def _escapes(character: str) -> str:
    """A pattern for `character` as a URL, JSON, a repr or HTML writes it, even twice over."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    in_url = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    plain = "[ +]" if character == " " else re.escape(character)
    named = "|&(?:amp|lt|gt|quot|apos);" if character in "&<>\"'" else ""
    return rf"(?:{in_url}|&#0*{code};|&#x0*{code:x};{named}|\\{{0,7}}(?:{plain}|\\u{code:04x}))"
