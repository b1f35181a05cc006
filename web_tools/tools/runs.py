"""One client for each run of an agent, so that all its calls count against one limit."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from web_tools._runtime.memo import Memo, key_for
from web_tools.client import WebClient
from web_tools.tools.run_options import RunOptions

_RUNS_KEPT = 4096

_clients: WeakKeyDictionary[WebClient, Memo[WebClient]] = WeakKeyDictionary()


def client_for_run(client: WebClient, options: Sequence[object], run: object) -> WebClient:
    """`client` under each of `options`. Calls that name the same `run` get the same one."""
    for given in options:
        if given is not None and (keywords := RunOptions.of(given).for_client()):
            client = _derived(client, keywords, run)
    return client


def _derived(client: WebClient, keywords: dict[str, Any], run: object) -> WebClient:
    if run is None:
        return client.with_options(**keywords)
    runs = _clients.get(client) or _clients.setdefault(client, Memo(_RUNS_KEPT))
    key = key_for((run, _as_tuples(keywords)))
    return runs.get_or_make(key, lambda: client.with_options(**keywords))


def _as_tuples(value: object) -> object:
    if isinstance(value, dict):
        return tuple((name, _as_tuples(item)) for name, item in value.items())
    return tuple(value) if isinstance(value, list) else value
