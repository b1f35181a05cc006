"""Reads the public page sets, which stay outside the repository."""

import json
import lzma
from pathlib import Path


def load(folder: Path, name: str) -> list[dict]:
    """Every record of one set, such as `wcxb` or `papers`."""
    files = sorted(folder.glob(f"{name}-*.jsonl.xz"))
    if not files:
        raise SystemExit(f"{folder} holds no {name}-*.jsonl.xz; see docs/benchmarks.md")
    records = []
    for file in files:
        with lzma.open(file) as lines:
            records.extend(map(json.loads, lines))
    return records
