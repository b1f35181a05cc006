"""Whether the system has Tesseract, and which languages it reads."""

import subprocess

from web_tools.errors import ConfigError

PROGRAM = "tesseract"
_SECONDS_TO_ANSWER = 10


def require(languages: tuple[str, ...]) -> list[str]:
    """The installed languages. Tesseract itself would pass over one that it lacks, in silence."""
    try:
        listing = subprocess.run(
            [PROGRAM, "--list-langs"], capture_output=True, timeout=_SECONDS_TO_ANSWER, check=False
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        raise ConfigError(
            "ocr= needs Tesseract, which is not on the PATH. Install it with "
            "`apt install tesseract-ocr` or `brew install tesseract`."
        ) from None
    # The first line is a title, and `osd` only finds which way up a page is.
    installed = [name for name in listing.splitlines()[1:] if name != "osd"]
    if missing := [name for name in languages if name not in installed]:
        names = ", ".join(installed) or "none"
        package = f"tesseract-ocr-{missing[0].replace('_', '-').lower()}"
        raise ConfigError(
            f"Tesseract has no data for {', '.join(missing)}; it has {names}. Name one of those "
            f"in ocr=, or install the language, as with `apt install {package}`."
        )
    return installed
