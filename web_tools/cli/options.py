"""The options that several commands share, and the client that they describe."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from web_tools.client import WebClient
from web_tools.errors import ConfigError
from web_tools.settings.file import CONFIG_VARIABLE, Config, read_config

Command = TypeVar("Command", bound=Callable[..., Any])


def number_option(
    *names: str, least: int = 1, most: int | None = None, **how: Any
) -> Callable[[Command], Command]:
    return click.option(*names, type=click.IntRange(least, most), metavar="N", **how)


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
    click.option("--fetch", metavar="NAMES", help="Fetchers in order: local,browser."),
    click.option(
        "--allow-network",
        "allow_networks",
        metavar="CIDR",
        multiple=True,
        help="A private range that fetches may reach.",
    ),
)
_CLIENT_KEYWORDS = (
    "search",
    "fetch",
    "allow_networks",
    "extractor",
    "select",
    "drop",
    "ocr",
    "links",
    "images",
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed, so that the library's defaults stand for the rest."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def take_config(options: dict[str, Any], **more: Any) -> Config:
    """Remove the client's options from `options`, and lay them and `more` over the file."""
    if languages := options.pop("ocr_language", None):
        options["ocr"] = languages
    overrides = given({name: options.pop(name, None) for name in _CLIENT_KEYWORDS} | more)
    if not (path := options.pop("config")):
        return Config(overrides, {})
    config = read_config(path, **overrides)
    if config.tools:  # only the MCP server uses them, but a host hides its errors
        from web_tools.tools.settings import ToolSettings

        try:
            ToolSettings(**config.tools)
        except ConfigError as error:
            raise ConfigError(f"{path}: [tools] {error}") from None
    return config


def take_client(options: dict[str, Any], **more: Any) -> WebClient:
    return WebClient(**take_config(options, **more).client)
