"""A client described in a TOML file."""

import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from web_tools._common.checks import checked, reject_unknown
from web_tools.errors import ConfigError
from web_tools.providers import BY_NAME, Provider
from web_tools.settings.chains import choose_chain
from web_tools.settings.client import ClientSettings

CONFIG_VARIABLE = "WEB_TOOLS_CONFIG"
_CLIENT_KEYS = [name for name in ClientSettings.keywords() if name != "network"]


@dataclass(frozen=True, repr=False)
class Config:
    """The keywords for `WebClient`, and the `[tools]` table's for the MCP server."""

    client: dict[str, Any]
    tools: dict[str, Any]


def read_config(path: str | os.PathLike[str], **overrides: Any) -> Config:
    """The file's settings, under `overrides`. Each error names the file."""
    file = Path(os.path.expanduser(path))  # noqa: PTH111 (never raises). An MCP host has no shell
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return _interpret(_with_variables(table), file.parent, overrides)
    except OSError as error:
        problem = f"{path} cannot be read: {error.strerror}."
    except UnicodeDecodeError:
        problem = f"{path} is not UTF-8, which TOML must be. Save it as UTF-8."
    except (ValueError, RecursionError) as error:  # TOML's errors and ours are ValueErrors
        problem = f"{path}: {error}"
    raise ConfigError(problem)  # not chained: the lower error holds the whole file


def _interpret(table: dict[str, Any], folder: Path, overrides: Mapping[str, Any]) -> Config:
    reject_unknown("setting", table, [*_CLIENT_KEYS, "providers", "tools"])
    tools = checked("tools", table.pop("tools", {}), dict[str, Any])
    described = checked("providers", table.pop("providers", {}), dict[str, dict[str, Any]])
    reject_unknown("provider", described, BY_NAME)
    providers = {name: _provider(name, settings, folder) for name, settings in described.items()}
    client = table | dict(overrides)
    unused = set(providers)
    for job in ("search", "fetch"):
        checked(job, table.get(job), str | list[str] | None)
        names = [_lower(entry) for entry in choose_chain(job, client.get(job))[0]]
        unused -= {*names, *map(_lower, choose_chain(job, table.get(job))[0])}
        if providers.keys() & set(names):
            client[job] = [providers.get(name, name) for name in names]
    _reject_unused(unused)
    return Config(client, tools)


def _lower(entry: Any) -> Any:
    return entry.strip().lower() if isinstance(entry, str) else entry


def _provider(name: str, settings: dict[str, Any], folder: Path) -> Provider:
    if "api_key" in settings:
        raise ConfigError(
            f'[providers.{name}] holds a key. Name its variable instead: api_key_env = "...".'
        )
    if isinstance(bundle := settings.get("ca_bundle"), str):
        settings["ca_bundle"] = folder / os.path.expanduser(bundle)  # noqa: PTH111 (never raises)
    try:
        return BY_NAME[name](**settings)
    except ConfigError as error:
        raise ConfigError(f"[providers.{name}] {error}") from None


def _reject_unused(names: Collection[str]) -> None:
    # Else someone who described their SearXNG would have their queries go to the default vendors.
    for name in sorted(names):
        raise ConfigError(f'[providers.{name}] is in no chain. Add "{name}" to search or fetch.')


def _with_variables(value: Any) -> Any:
    """`value`, with each `{ env = "NAME" }` replaced by that variable."""
    if isinstance(value, list):
        return [_with_variables(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != {"env"}:
        return {key: _with_variables(item) for key, item in value.items()}
    if not str(value["env"]).isidentifier():
        raise ConfigError("env must be the name of a variable, not the secret itself.")
    if (found := os.getenv(str(value["env"]))) is None:
        raise ConfigError(f"The variable {value['env']} is not set.")
    return found
