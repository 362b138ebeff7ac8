"""What a job's result depends on besides its recipe: its code, and users' files."""

import hashlib
import json
from pathlib import Path
from typing import Any

from lapweave._utils.files import digest_file
from lapweave._utils.locations import PACKAGE
from lapweave.data.io.listing import files_under


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def digest_path(path: Path) -> str:
    """The content of a file, or the names and contents of a folder's files."""
    if not path.is_dir():
        return digest_file(path)[:16] if path.exists() else ""
    return digest([(str(f.relative_to(path)), digest_file(f)) for f in files_under(path)])


def package_files() -> list[Path]:
    return sorted(file for file in PACKAGE.rglob("*.py") if file.parent.name != "scripts")
