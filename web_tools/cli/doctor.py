"""`web-tools doctor`."""

import os
from dataclasses import asdict
from typing import Any

import click

from web_tools._runtime import loop
from web_tools.cli.console import Exit, json_line, paint
from web_tools.cli.options import client_options, take_client
from web_tools.cli.probes import Probe, probe_all
from web_tools.errors import ConfigError
from web_tools.extraction import tesseract
from web_tools.models.options import ocr_languages
from web_tools.net.urls import complete_url
from web_tools.providers import BY_NAME
from web_tools.providers.base import Service
from web_tools.settings.client import ClientSettings

_COLOURS = {"ok": "green", "skipped": "yellow"}


@click.command()
@click.option("--spend", is_flag=True, help="Also probe the providers that charge.")
@click.option("--url", default="https://example.com/", show_default=True, help="The page to fetch.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
@client_options
def doctor(spend: bool, url: str, as_json: bool, **options: Any) -> None:
    """Show the providers in force and why, and probe each one."""
    settings = take_client(options).settings
    chains = {
        "search": {
            "providers": [p.name for p in settings.searchers],
            "why": settings.search_reason,
        },
        "fetch": {"providers": [p.name for p in settings.fetchers], "why": settings.fetch_reason},
    }
    keys = _keys(settings)
    if not as_json:
        for job, chain in chains.items():
            names = ", ".join(chain["providers"]) or "off"
            click.echo(
                f"{job:<7}{paint(names, bold=True)}  {paint(f'''({chain['why']})''', dim=True)}"
            )
        click.echo(paint("keys   " + ("\n       ".join(keys) or "none found") + "\n"))
    probes = loop.run(probe_all(settings, complete_url(url), spend=spend))
    ocr = _probe_ocr(settings)
    if as_json:
        found = {"keys": keys, "probes": list(map(asdict, probes)), "ocr": asdict(ocr)}
        click.echo(json_line({**chains, **found}))
    else:
        click.echo("\n".join(map(_line, [*probes, ocr])))
    if any(probe.outcome not in _COLOURS for probe in [*probes, ocr]):
        raise click.exceptions.Exit(Exit.FAILED)


def _keys(settings: ClientSettings) -> list[str]:
    """Where each key is, and never what it is."""
    services = [p for p in (*settings.searchers, *settings.fetchers) if isinstance(p, Service)]
    used = {p.key_source: f"{p.key_source}, for {p.name}" for p in services if p.key_source}
    unused = [
        f"${variable}, unused: {name} is in no chain, or has another key"
        for name, provider in BY_NAME.items()
        for variable in getattr(provider, "key_env", ())
        if os.getenv(variable) and f"${variable}" not in used
    ]
    return [*used.values(), *unused]


def _probe_ocr(settings: ClientSettings) -> Probe:
    """A missing Tesseract is a failure only where `ocr` is set."""
    try:
        languages = tesseract.require(ocr_languages(settings.ocr))
    except ConfigError as error:
        return Probe(
            "ocr", "tesseract", error.code if settings.ocr else "skipped", detail=str(error)
        )
    return Probe("ocr", "tesseract", "ok", detail=f"Tesseract reads {', '.join(languages)}.")


def _line(probe: Probe) -> str:
    outcome = paint(f"{probe.outcome:<15}", fg=_COLOURS.get(probe.outcome, "red"))
    seconds = f"{probe.seconds:.2f} s" if probe.seconds else ""
    return f"{probe.job:<7}{probe.provider:<12}{outcome}{seconds:>8}  {paint(probe.detail)}"
