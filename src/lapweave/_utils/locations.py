"""Where the package and its workflow lie, in a checkout or an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
IS_INSTALLED = (PACKAGE / "_workflow").is_dir()
PIPELINE = PACKAGE / "_workflow" if IS_INSTALLED else PACKAGE.parents[1]
SCRIPTS = PIPELINE / "workflow" / "scripts"
NUMERICAL = ("numerics", "core", "selection", "methods")  # the folders that methods can run
