"""Running an archived experiment again in a clean folder."""

import os
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

import pandas as pd

from lapweave._utils.errors import InputError
from lapweave.archives.format import PROJECT
from lapweave.archives.user_files import data_paths, downloaded, locate, restore_plugins
from lapweave.config.schema import Cells, Config
from lapweave.data.catalog.entries import catalog
from lapweave.data.io.listing import files_under
from lapweave.data.spec import PATHS
from lapweave.pipeline.running.launch import snakemake_command
from lapweave.report.manifest import Manifest, as_json
from lapweave.report.results import Results


def outside_code(config: Config) -> list[str]:
    """The plugins and import paths that running this config would execute."""
    names = set(config.methods)
    for experiment in config.experiments.values():
        for settings in (experiment, *experiment.datasets.values()):
            names.update(settings.methods or ())
    methods = {_underlying(config, name) for name in names}
    return [*config.plugins, *sorted(method for method in methods if "." in method)]


def _underlying(config: Config, name: str) -> str:
    """Follow a variant's bases to a method. A name that comes up again means the method itself."""
    seen = set()
    while name in config.methods and name not in seen:
        seen.add(name)
        name = config.methods[name].base
    return name


def rerun(
    archive: Path,
    manifest: Manifest,
    cells: pd.DataFrame,
    quick: bool,
    scratch: Path,
    cores: int | None,
) -> Results:
    """Recompute `cells` in a folder under `scratch`; if `quick`, only their first repeat."""
    # The folder is nested so deep that a plugin's paths through `..` stay inside `scratch`.
    depth = max((Path(path).parts.count("..") for path in manifest.plugin_files), default=0)
    work = scratch.joinpath(*["work"] * (depth + 1))
    work.mkdir(parents=True, exist_ok=True)

    name = manifest.experiment
    config = _with_located_data(archive, manifest)
    config.only = [Cells.model_validate(row) for row in cells.to_dict("records")]
    experiment = config.experiments[name]
    experiment.figures, experiment.claims, experiment.published = None, [], {}
    if quick:
        experiment.repeats = 1
    if outside_code(config):  # only then was consent asked, so only then may code be put in place
        config.plugins = restore_plugins(archive, manifest, scratch, work)
    (scratch / "config.json").write_text(as_json(config))

    environment = os.environ | {"LAPWEAVE_MIRROR": str(_link_downloads(archive, manifest, work))}
    flags = ["--directory", str(work), "--cores", str(cores or "all"), "--quiet", "rules"]
    command = snakemake_command(scratch / "config.json", [*flags, "--", "scores"])
    output = _run(name, command, environment)
    # A run with failed cells may exit with an error, though it has written its tables.
    folder = work / "results" / name
    if not (folder / "manifest.json").exists():
        causes = [line for line in output if line.startswith("lapweave: ")] or output[-20:]
        raise InputError(f"{name} could not be recomputed:\n{''.join(causes).rstrip()}")
    return Results.read(folder)


def _with_located_data(archive: Path, manifest: Manifest) -> Config:
    """A copy of the config whose datasets point to where their files are now."""
    config = manifest.config.model_copy(deep=True)
    located = {path: str(locate(archive, path)) for path in data_paths(manifest)}
    for spec in config.datasets.values():
        for key in PATHS:
            if path := getattr(spec, key):
                setattr(spec, key, located[path])
        if spec.networks:
            spec.features = [located.get(model, model) for model in spec.feature_names]
        if spec.encoder:
            spec.encoder = located.get(spec.encoder, spec.encoder)
    return config


def _run(name: str, command: list[str], environment: dict[str, str]) -> list[str]:
    """Show Snakemake's progress, and return all of its output."""
    output = []
    with Popen(command, env=environment, stdout=PIPE, stderr=STDOUT, text=True) as process:
        for line in process.stdout or ():
            output.append(line)
            if line.endswith("%) done\n"):
                print(f"{name}: {line}", end="", file=sys.stderr)
    return output


def _link_downloads(archive: Path, manifest: Manifest, work: Path) -> Path:
    """Link the downloaded datasets into a mirror in `work`, and return the mirror.

    Cached network activations are linked too. They are named by a hash of their inputs, so
    reusing them cannot hide a change in the data.
    """
    bases = catalog().keys() & {dataset.base for dataset in manifest.datasets.values()}
    links = {f"mirror/{base}": downloaded(base, archive / PROJECT / "data") for base in bases}
    for name, source in (links | {"data/activations": Path("data/activations")}).items():
        if source and files_under(source) and not (work / name).exists():
            (work / name).parent.mkdir(exist_ok=True)
            (work / name).symlink_to(source.resolve())
    return work / "mirror"
