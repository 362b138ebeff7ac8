"""Running an archived experiment again in a clean folder."""

import json
import os
import sys
from copy import deepcopy
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import Any

import pandas as pd

from lapweave._utils.errors import InputError
from lapweave.archives.format import PROJECT
from lapweave.archives.own_files import data_paths, lay_out_plugins, located
from lapweave.config.validation import validated
from lapweave.data.catalog.entries import catalog
from lapweave.data.io.listing import files_under
from lapweave.data.spec import PATHS, DatasetSpec
from lapweave.pipeline.running.launch import snakemake_command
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


def missing_files(archive: Path, manifest: dict[str, Any], datasets: set[str]) -> set[str]:
    """The user's files that these datasets and the plugins need, and that are nowhere at hand."""
    specs = [spec for name, spec in manifest["config"]["datasets"].items() if name in datasets]
    paths = [path for spec in specs for path in data_paths(manifest, spec)]
    return {
        path for path in (*paths, *manifest["plugin_files"]) if not located(archive, path).exists()
    }


def rerun(
    archive: Path,
    archived: Results,
    cells: pd.DataFrame,
    quick: bool,
    scratch: Path,
    cores: int | None,
) -> Results:
    manifest = archived.manifest
    # Deep enough that a plugin's paths through `..` stay in the scratch folder.
    depth = max((Path(path).parts.count("..") for path in manifest["plugin_files"]), default=0)
    work = scratch.joinpath(*["work"] * (depth + 1))
    work.mkdir(parents=True, exist_ok=True)

    config = deepcopy(manifest["config"])
    experiment = config["experiments"][name := manifest["experiment"]]
    for key in ("figures", "claims", "published"):
        experiment.pop(key, None)
    if quick:
        experiment["repeats"] = 1
    config["only"] = cells.to_dict("records")
    if outside_code(config):  # without consent to run code, no file is put where it could run
        config["plugins"] = lay_out_plugins(archive, manifest, scratch, work)
    for spec in config["datasets"].values():
        places = {path: str(located(archive, path)) for path in data_paths(manifest, spec)}
        spec |= {key: places[spec[key]] for key in PATHS if key in spec}
        if "table" not in spec and "features" in spec:
            models = DatasetSpec(**spec).feature_names
            spec["features"] = [places.get(model, model) for model in models]
    (scratch / "config.json").write_text(json.dumps(config))

    environment = os.environ | {"LAPWEAVE_MIRROR": str(_mirror(archive, archived, work))}
    flags = ["--directory", str(work), "--cores", str(cores or "all"), "--quiet", "rules"]
    command = snakemake_command(scratch / "config.json", [*flags, "--", "scores"])
    said = _run(name, command, environment)
    # A run with failed cells may exit with an error, though it has written its tables.
    folder = work / "results" / name
    if not (folder / "manifest.json").exists():
        causes = [line for line in said if line.startswith("lapweave: ")] or said[-20:]
        raise InputError(f"{name} could not be recomputed:\n{''.join(causes).rstrip()}")
    return Results.read(folder)


def _run(name: str, command: list[str], environment: dict[str, str]) -> list[str]:
    """Show Snakemake's progress, and return all of its output."""
    said = []
    with Popen(command, env=environment, stdout=PIPE, stderr=STDOUT, text=True) as process:
        for line in process.stdout or ():
            said.append(line)
            if line.endswith("%) done\n"):
                print(f"{name}: {line}", end="", file=sys.stderr)
    return said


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
