"""Downloads the embedding model, then runs every notebook offline in a real kernel."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

import nbformat
from huggingface_hub import hf_hub_download
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parent
MODEL, MODEL_FILES = "Xenova/all-MiniLM-L6-v2", ("tokenizer.json", "onnx/model.onnx")
SECONDS_A_CELL = 300
# Agents and batches outlive their failures, so a run with no error may still have found nothing.
# Each cell with one of these tags must show its text.
MUST_SHOW = {
    "reads-the-page": "Before Python 3.11",
    "answers": "Source: https://forum.example.net/t/timeout-never-fires",
    "finds-ocr": "OCR",
    "finds-tokens": "tokens",
    "links-to-a-section": ".html#",
    "embeds-nothing": "0 added, 0 changed",
}


def execute(path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        timeout=SECONDS_A_CELL,
        resources={"metadata": {"path": FOLDER}},
        coalesce_streams=True,
        record_timing=False,
        store_widget_state=False,
    ).execute()
    for number, cell in enumerate(notebook.cells, 1):
        for tag in MUST_SHOW.keys() & cell.metadata.get("tags", []):
            if MUST_SHOW[tag] not in json.dumps(cell.outputs):
                sys.exit(f"{path.name}: cell {number} does not show {MUST_SHOW[tag]!r}.")
    return notebook


def save(notebook, path):
    """Without stderr, where warnings name local paths, and without what a progress bar leaves."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [
                output
                for output in cell.outputs
                if output.get("name") == "stdout" or any(output.get("data", {}).values())
            ]
    nbformat.write(notebook, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help="write the outputs into the notebooks")
    arguments = parser.parse_args()
    for name in MODEL_FILES:
        hf_hub_download(MODEL, name)
    os.environ.update(NOTEBOOKS_OFFLINE="1", HF_HUB_OFFLINE="1")
    for path in sorted(FOLDER.glob("*.ipynb")):
        started = time.monotonic()
        notebook = execute(path)
        if arguments.save:
            save(notebook, path)
        print(f"{path.name}: ran in {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()
