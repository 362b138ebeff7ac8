"""Running an archived experiment again in a clean folder."""

import json
import os
import sys
from copy import deepcopy
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import Any

import pandas as pd

from lapweave.archives.format import PROJECT, inside, packed_place
from lapweave.datasets.catalog import catalog
from lapweave.datasets.dataset import feature_names
from lapweave.datasets.members import files_under
from lapweave.datasets.spec import PATHS
from lapweave.errors import InputError
from lapweave.experiment.config import validated
from lapweave.launch import snakemake_command
from lapweave.report.results import Results


def outside_code(config: dict[str, Any]) -> list[str]:
    """The plugins and import paths that running this config would execute."""
    model = validated(config)
    names = [variant.base for variant in model.methods.values()]
    for experiment in model.experiments.values():
        for settings in (experiment, *experiment.datasets.values()):
            names += [name for name in settings.methods or () if name not in model.methods]
    paths = {name for name in names if "." in name and name not in model.methods}
    paths |= {
        name
        for name, variant in model.methods.items()
        if "." in name and _leads_back(name, model.methods)
    }
    return [*model.plugins, *sorted(paths)]


def _leads_back(name: str, variants: dict[str, Any]) -> bool:
    """A variant whose bases return to it stands for the method of that name itself."""
    base = name
    for _ in variants:
        base = variants[base].base if base in variants else ""
        if base == name:
            return True
    return False


def rerun(
    archive: Path,
    archived: Results,
    cells: pd.DataFrame,
    quick: bool,
    folder: Path,
    cores: int | None,
) -> Results:
    config = deepcopy(archived.manifest["config"])
    experiment = config["experiments"][name := archived.manifest["experiment"]]
    for key in ("figures", "claims", "published"):
        experiment.pop(key, None)
    if quick:
        experiment["repeats"] = 1
    config["only"] = cells.to_dict("records")
    config["plugins"] = [str(_packed(archive, path)) for path in config["plugins"]]
    for spec in config["datasets"].values():
        for key in spec.keys() & set(PATHS):
            packed = _packed(archive, spec[key])
            spec[key] = str(packed if packed.exists() else Path(spec[key]).resolve())
        if "table" not in spec and "features" in spec:
            models = feature_names(spec)
            spec["features"] = [str(Path(m).resolve()) if Path(m).is_dir() else m for m in models]
    (folder / "config.json").write_text(json.dumps(config))

    environment = os.environ | {"LAPWEAVE_MIRROR": str(_mirror(archive, archived, folder))}
    flags = ["--directory", str(folder), "--cores", str(cores or "all"), "--quiet", "rules"]
    _run(name, snakemake_command(folder / "config.json", [*flags, "--", "scores"]), environment)
    return Results.read(folder / "results" / name)


def _run(name: str, command: list[str], environment: dict[str, str]) -> None:
    """Show Snakemake's progress, and the rest of its words only if it fails."""
    said = []
    with Popen(command, env=environment, stdout=PIPE, stderr=STDOUT, text=True) as process:
        for line in process.stdout or ():
            said.append(line)
            if line.endswith("%) done\n"):
                print(f"{name}: {line}", end="", file=sys.stderr)
    if process.returncode:
        causes = [line for line in said if line.startswith("lapweave: ")] or said[-20:]
        raise InputError(f"{name} could not be recomputed:\n{''.join(causes).rstrip()}")


def _packed(archive: Path, path: str) -> Path:
    return inside(archive, f"{PROJECT}/{packed_place(path)}").resolve()


def _mirror(archive: Path, archived: Results, folder: Path) -> Path:
    """Lend the clean folder the downloads at hand, and activations, which their inputs name."""
    roots = [
        archive / PROJECT / "data",
        Path(os.environ.get("LAPWEAVE_MIRROR", "data")),
        Path("data"),
    ]
    links = {
        f"mirror/{data['base']}": [root / data["base"] for root in roots]
        for data in archived.manifest["datasets"].values()
        if data["base"] in catalog()
    }
    for name, sources in (links | {"data/activations": [Path("data/activations")]}).items():
        source, link = next(filter(files_under, sources), None), folder / name
        if source and not link.exists():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(source.resolve())
    return folder / "mirror"
