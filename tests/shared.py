"""The reference data that lives beside the repository, not in it."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("WEB_TOOLS_SHARED", Path(__file__).parents[2] / "shared"))

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the reference data folder is absent (set WEB_TOOLS_SHARED)"
)
