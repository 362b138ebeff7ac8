"""Starting Snakemake on the packaged workflow, from any folder."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from lapweave._utils.locations import IS_INSTALLED, PIPELINE


def take_config(flags: list[str]) -> Path | None:
    """Remove the config file from a command line, wherever it stands."""
    for place, flag in enumerate(flags):
        before = flags[place - 1] if place else ""
        is_named = flag.startswith("--configfile=") or not flag.startswith("-")
        if is_named and flag.lower().endswith((".yaml", ".yml")) and "profile" not in before:
            del flags[place - (before == "--configfile") : place + 1]
            return Path(flag.removeprefix("--configfile="))
    return None


def snakemake_command(config: Path, flags: Sequence[str] = ()) -> list[str]:
    # Options that take several values come first, so that they cannot swallow a target.
    command = [sys.executable, "-P", "-m", "snakemake", "--configfile", str(config)]
    if not any(flag.startswith(("--cores", "-c", "--jobs", "-j", "--profile")) for flag in flags):
        command += ["--cores", "all"]
    return [*command, "--snakefile", str(PIPELINE / "Snakefile"), *flags]


def contained_environment() -> dict[str, str]:
    """For an installed lapweave, keep the libraries' caches under the working folder."""
    if not IS_INSTALLED:
        return dict(os.environ)
    cache = Path(".snakemake/cache").resolve()
    caches = {
        name: str(cache / name.split("_")[0].lower())
        for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME")
    }
    # Pretrained models and their token stay where the user's other tools keep them.
    models = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface")
    return caches | {"HF_HOME": str(models)} | dict(os.environ)
