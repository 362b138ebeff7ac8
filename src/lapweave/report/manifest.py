"""manifest.json: what an experiment's results were made from, and where."""

import json
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError

FORMAT = 1


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged or missing; delete it and run again") from error
    if manifest["format"] > FORMAT:
        raise InputError(f"{path} has format {manifest['format']}; upgrade lapweave to read it")
    return manifest
