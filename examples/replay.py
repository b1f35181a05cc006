"""The recorded web that the examples use until they are given a real model."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # the cassettes are not installed

from cassettes import cassette

RECORDED_SEARCH = "python asyncio timeout"


def recorded_web():
    """A context manager that gives the `network` for a `WebClient`. Nothing can connect in it."""
    os.environ["LANGSMITH_TRACING_V2"] = "false"  # a trace would be sent over the network
    os.environ.pop("WEB_TOOLS_RECORD", None)
    print("Offline: a scripted model, and invented pages replayed from cassettes/agent.yaml.\n")
    return cassette("agent")
