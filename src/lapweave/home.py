"""Where the package and its workflow lie, in a checkout or an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IS_INSTALLED = (PACKAGE / "pipeline").is_dir()
PIPELINE = PACKAGE / "pipeline" if IS_INSTALLED else PACKAGE.parents[1]
