"""Replays and records vcrpy cassettes. It needs vcrpy, and not pytest.

with cassette("agent") as network:
    WebClient(network=network).search("python asyncio timeout")
"""

import json
import os
import re
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import vcr
import yaml
from vcr.persisters.filesystem import CassetteNotFoundError
from vcr.serialize import deserialize, serialize

from web_tools import Network

FOLDER = Path(__file__).parent
SOURCES = {"standins": "loopback stand-ins, not the live services", "live": "the live services"}

_KEY_HEADERS = ("authorization", "cookie", "x-api-key", "x-subscription-token")
_KEPT_REPLY_HEADERS = ("content-type", "location", "retry-after")
_OWN_SETTINGS = ".*_API_KEY|WEB_TOOLS_(SEARCH|FETCH)|SEARX.*|DEGOOG.*"
# AnySearch puts a new account's credentials in its quota message.
_CREDENTIAL = re.compile(r"(username=|password=|api_key=|as_sk_)[^\s\"\\]+")
_DAY = re.compile(rb"\d{4}-\d\d-\d\d")
_HIDDEN = "SCRUBBED"


class CassetteMissError(AssertionError):
    """A request was made that the cassette does not hold."""


@contextmanager
def cassette(name, record=None):
    """Replay `name`.yaml, or record it afresh. Yields the `network` to give to `WebClient`.

    `record` is `standins` or `live`, and `WEB_TOOLS_RECORD` by default. Keys and chains in the
    environment are hidden meanwhile, since they would change the requests.
    """
    record = record or os.getenv("WEB_TOOLS_RECORD")
    if record and record not in SOURCES:
        raise ValueError(f"WEB_TOOLS_RECORD must be one of: {', '.join(SOURCES)}.")
    with ExitStack() as stack:
        recorder = _recorder(record)
        hidden = _OWN_SETTINGS if record == "live" else f"{_OWN_SETTINGS}|.*_PROXY"
        kept = {k: v for k, v in os.environ.items() if not re.fullmatch(hidden, k.upper())}
        stack.enter_context(mock.patch.dict(os.environ, kept, clear=True))
        network = Network() if record == "live" else _Unplugged()
        if record == "standins":
            from tests.rig.standins import StandIns

            network = stack.enter_context(StandIns())
        tape = stack.enter_context(recorder.use_cassette(str(FOLDER / f"{name}.yaml")))
        if not record:
            stack.enter_context(_failing_on_a_miss(tape, name))
        yield network


def _recorder(record):
    recorder = vcr.VCR(
        record_mode="all" if record else "none",
        record_on_exception=False,
        match_on=("method", "uri", "undated_body", "key_headers"),
        filter_headers=[(name, _HIDDEN) for name in _KEY_HEADERS],
        decode_compressed_response=True,
        before_record_response=_readable,
    )
    recorder.register_matcher("undated_body", lambda a, b: _undated(a) == _undated(b))
    recorder.register_matcher("key_headers", lambda a, b: _key_headers(a) == _key_headers(b))
    recorder.register_persister(_File(record))
    return recorder


def _undated(request):
    """A time range is sent as a date, which moves each day."""
    return _DAY.sub(b"", request.body or b"")


def _key_headers(request):
    return [name for name in _KEY_HEADERS if name in request.headers]


def _readable(response):
    headers = response["headers"]
    response["headers"] = {name: headers[name] for name in _KEPT_REPLY_HEADERS if name in headers}
    if "json" in str(headers.get("content-type")):
        with suppress(ValueError):
            value = json.loads(response["body"]["string"])
            response["body"]["string"] = json.dumps(value, indent=1, ensure_ascii=False).encode()
    return response


@contextmanager
def _failing_on_a_miss(tape, name):
    """Failover catches vcrpy's own exception, so misses are noted and raised at the end."""
    misses, holds = [], tape.can_play_response_for

    def watched(request):
        if not (held := holds(request)):
            misses.append(f"{request.method} {request.uri} {(request.body or b'').decode()}")
        return held

    tape.can_play_response_for, tape.allow_playback_repeats = watched, True
    try:
        yield
    finally:
        if misses:
            raise CassetteMissError(f"{name}.yaml has no {misses[0]}. See cassettes/README.md.")


class _Unplugged(Network):
    """For replay, where the guard may still look a name up but nothing may connect."""

    async def resolve(self, host):
        return ["93.184.216.34"]

    async def dial(self, address, port):
        raise ConnectionRefusedError("a cassette is playing")


class _File:
    """Starts each recording empty, and writes it scrubbed, under a line that names its source."""

    def __init__(self, record):
        self._record = record
        self._keys = [v.strip() for k, v in os.environ.items() if k.endswith("_API_KEY")]

    def load_cassette(self, path, serializer):
        if self._record:
            raise CassetteNotFoundError
        return deserialize(Path(path).read_text(encoding="utf-8"), serializer)

    def save_cassette(self, path, interactions, serializer):
        if self._record:
            Path(path).parent.mkdir(exist_ok=True)
            text = f"# Recorded from {SOURCES[self._record]}.\n{serialize(interactions, self)}"
            for key in filter(None, self._keys):  # a service may echo the key
                text = text.replace(key, _HIDDEN)
            Path(path).write_text(text, encoding="utf-8")

    def serialize(self, data):
        return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text):
        text = _CREDENTIAL.sub(rf"\1{_HIDDEN}", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)
