"""Records the cassettes afresh: `python -m cassettes [--live] [PROVIDER ...]`."""

import argparse
import os
import sys
import time
from contextlib import suppress
from functools import partial

from cassettes import cassette
from cassettes.cases import CASES, PAGE, QUERY, SEARCHES, WRONG_KEY
from tests.rig.standins import KEY
from web_tools import AuthError, WebClient, WebError
from web_tools.providers import BY_NAME

_LIVE_PAUSE = {"duckduckgo": 10}


def record_case(case, source):
    key = KEY
    if source == "live" and case.keyed:
        variable = BY_NAME[case.name].key_env[0]
        if not (key := os.getenv(variable)):
            raise AuthError(f"{variable} is not set.")
    with cassette(str(case), source) as network:
        for options in SEARCHES.values() if case.job == "search" else ():
            case.client(network, key).search(QUERY, **options)
            time.sleep(_LIVE_PAUSE.get(case.name, 1) if source == "live" else 0)
        if case.job == "fetch":
            case.client(network, key).fetch(PAGE)
    if case.keyed:
        with cassette(f"{case}-wrongly", source) as network, suppress(AuthError):
            web = case.client(network, WRONG_KEY)
            web.search(QUERY) if case.job == "search" else web.fetch(PAGE)


def record_agent(source):
    """A search by the default chain, then its top three pages."""
    with cassette("agent", source) as network, WebClient(network=network) as web:
        for result in web.search(QUERY)[:3]:
            web.fetch(result.url)


def main():
    parser = argparse.ArgumentParser(prog="python -m cassettes", description=__doc__)
    parser.add_argument("names", nargs="*", help="providers, or agent; all by default")
    parser.add_argument("--live", action="store_true", help="call the real services; may cost")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*BY_NAME, "agent"}:
        parser.error(f"no such provider: {', '.join(sorted(unknown))}")
    source = "live" if arguments.live else "standins"
    jobs = [(case.name, case, partial(record_case, case)) for case in CASES]
    failed = False
    for name, label, record in [*jobs, ("agent", "agent", record_agent)]:
        if name in (arguments.names or [name]):
            try:
                record(source)
                print(f"{label}: recorded")
            except WebError as error:
                print(f"{label}: left as it was. {error}")
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
