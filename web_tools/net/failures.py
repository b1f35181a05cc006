"""Turns what went wrong on the wire into an error that names the cause and the cure.

A lower error's own words are left out: they can quote a password, or what was sent or received.
"""

import ssl
from collections.abc import Iterator

import httpx

from web_tools.errors import NetworkError, ProtocolError, TLSError

ONLY_HTTP2 = "it speaks only HTTP/2, and this client speaks HTTP/1.1. A remote fetcher may read it"

_OUTDATED = (
    "it offers only TLS versions, ciphers or keys that are no longer safe. Its owner must update it"
)
_NO_TLS = "it does not speak TLS on that port. Try http://"
# By a part of OpenSSL's name for the reason.
_TLS_FAULTS = {
    "NO_APPLICATION_PROTOCOL": ONLY_HTTP2,
    "WRONG_VERSION_NUMBER": _NO_TLS,
    "RECORD_LAYER_FAILURE": _NO_TLS,
    "UNRECOGNIZED_NAME": "it has no certificate for that name. Check the name",
    "HANDSHAKE_FAILURE": (
        "it takes no cipher that is still safe, or wants a client certificate or another name. "
        "Use another source"
    ),
    "PROTOCOL_VERSION": _OUTDATED,
    "UNSUPPORTED_PROTOCOL": _OUTDATED,
    "INSUFFICIENT_SECURITY": _OUTDATED,
    "KEY_TOO_SMALL": _OUTDATED,
    "UNSAFE_LEGACY_RENEGOTIATION": _OUTDATED,
    "WRONG_SIGNATURE_TYPE": _OUTDATED,
}
# OpenSSL's codes for a certificate that no trusted one has signed.
_UNKNOWN_ISSUER = {2, 18, 19, 20, 21}
# How h11 starts its complaints about a chunk or a trailer.
_BAD_CHUNKS = ("illegal chunk header", "malformed chunk footer", "illegal header line")


class MalformedReplyError(Exception):
    """A reply that cannot be repaired. The message is ours, and quotes nothing of it."""


def translate(error: Exception, peer: str) -> NetworkError:
    """Our error for one that came from below while talking to `peer`."""
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            cure = (
                "For a private CA or a missing intermediate, the developer can set ca_bundle."
                if cause.verify_code in _UNKNOWN_ISSUER
                else "Check the name and this machine's clock, or use another source."
            )
            fault = cause.verify_message.rstrip(".")
            return TLSError(f"The certificate of {peer} is not trusted: {fault}. {cure}")
        if isinstance(cause, ssl.SSLError):
            return _tls_failure(cause, peer)
    if isinstance(error, MalformedReplyError):
        return ProtocolError(f"The reply of {peer} cannot be read: {error}.")
    if str(error).startswith(_BAD_CHUNKS):
        return ProtocolError(f"The chunks that {peer} sent are malformed. Use another source.")
    if isinstance(error, httpx.ProxyError):
        status = f" with HTTP {code}" if (code := str(error)[:3]).isdecimal() else ""
        return NetworkError(f"Could not connect to {peer}: it refused{status}. Check the proxy.")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        reason = str(error) or "the connection was dropped"
        return NetworkError(f"Could not connect to {peer}: {reason}. Check that it is up.")
    return NetworkError(f"The connection to {peer} broke before a whole reply came. Try again.")


def _tls_failure(error: ssl.SSLError, peer: str) -> NetworkError:
    reason = str(error).upper().replace(" ", "_")  # Python has no name for the newer reasons
    if "CERTIFICATE_REQUIRED" in reason:
        return TLSError(f"{peer} wants a client certificate, and none can be sent.")
    for part, fault in _TLS_FAULTS.items():
        if part in reason:
            return ProtocolError(f"No secure connection to {peer} can be made: {fault}.")
    return NetworkError(f"TLS with {peer} failed: {error}. Try again.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
