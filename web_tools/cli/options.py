"""The options that several commands share, and the client that they describe."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from web_tools.client import WebClient
from web_tools.config import CONFIG_VARIABLE, Config, read_config

Command = TypeVar("Command", bound=Callable[..., Any])

COUNT = click.IntRange(min=1)


def stack(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


client_options = stack(
    click.option(
        "--config",
        type=click.Path(path_type=Path),
        envvar=CONFIG_VARIABLE,
        show_envvar=True,
        help="A TOML file of settings.",
    ),
    click.option("--search", metavar="NAMES", help="Search providers in order: searxng,brave."),
    click.option("--fetch", metavar="NAMES", help="Fetchers in order: local,jina."),
    click.option(
        "--allow-network",
        "allow_networks",
        metavar="CIDR",
        multiple=True,
        help="A private range that fetches may reach.",
    ),
)
_CLIENT_KEYWORDS = ("search", "fetch", "allow_networks", "extractor", "links", "images")


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed, so that the library's defaults stand for the rest."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def take_config(options: dict[str, Any]) -> Config:
    """Remove the client's options from `options`, and lay them over the settings file."""
    overrides = given({name: options.pop(name, None) for name in _CLIENT_KEYWORDS})
    path = options.pop("config")
    return read_config(path, **overrides) if path else Config(overrides, {})


def take_client(options: dict[str, Any]) -> WebClient:
    return WebClient(**take_config(options).client)
