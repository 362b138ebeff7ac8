"""The `lapweave` command. Each subcommand imports what it needs, so that help is instant."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from lapweave._utils.errors import InputError, MachineError
from lapweave._utils.version import __version__

app = typer.Typer(
    help=f"Graph-based semi-supervised learning (version {__version__}).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
DEFAULT_CONFIG = Path("config.yaml")
ConfigFile = Annotated[Path, Argument(help="The config file.")]


def main() -> None:
    try:
        app(prog_name="lapweave")
    except (InputError, MachineError, OSError) as error:
        sys.exit(f"lapweave: {error}")
    except MemoryError:
        sys.exit("lapweave: out of memory; use less data, or a larger machine")


@app.command()
def init(folder: Annotated[Path, Argument()] = Path()) -> None:
    """Write a config and small generated datasets to start from."""
    from lapweave.cli.example import create

    create(folder)
    print(f"Wrote {folder / 'config.yaml'} and its data. In that folder, run: lapweave run")


@app.command()
def check(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Validate a config, and count its jobs and cells."""
    from lapweave.config.yaml_files import read_settings
    from lapweave.pipeline.planning.planner import make_plan

    plan = make_plan(read_settings([config]))
    for name, stamps in plan.experiments.items():
        print(f"{name}: {plan.jobs[stamps['summarize']].cost.fits:,} cells")
    done = sum(Path(output).exists() for output in plan.jobs)
    print(f"{config} is valid: {len(plan.jobs):,} jobs, of which {done:,} are done")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run() -> None:
    """Run a config: lapweave run [CONFIG] [Snakemake's flags and targets]."""
    from lapweave.config.yaml_files import read_settings
    from lapweave.pipeline.running.launch import (
        contained_environment,
        snakemake_command,
        take_config,
    )

    flags = sys.argv[sys.argv.index("run") + 1 :]  # as typed, since the parser drops `--`
    config = take_config(flags) or DEFAULT_CONFIG
    if config == DEFAULT_CONFIG and not config.exists():
        raise InputError("there is no config.yaml here; name a config, or run `lapweave init`")
    read_settings([config])  # Snakemake's own reader answers broken YAML with a traceback
    os.execve(sys.executable, snakemake_command(config, flags), contained_environment())


@app.command("list")
def list_names(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Show the methods, with a config's plugins, and the datasets."""
    from lapweave.cli.listing import listing
    from lapweave.config.validation import validated
    from lapweave.config.yaml_files import read_settings
    from lapweave.core.registry import load_plugins

    if config != DEFAULT_CONFIG or config.exists():
        load_plugins(validated(read_settings([config])).plugins)
    print("\n".join(listing()))


@app.command()
def clean(
    config: ConfigFile = DEFAULT_CONFIG,
    everything: Annotated[bool, Option("--all", help="Empty the whole store.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Only list the files.")] = False,
) -> None:
    """Delete stored files that neither the config nor any results need."""
    from lapweave.config.yaml_files import read_settings
    from lapweave.pipeline.cleaning import unused_files
    from lapweave.pipeline.planning.planner import make_plan
    from lapweave.pipeline.store.lock import lock_folder

    plan = None if everything else make_plan(read_settings([config]))
    with lock_folder():
        files = unused_files(plan)
        size = sum(file.stat().st_size for file in files)
        for file in files:
            print(file) if dry_run else file.unlink()
    print(f"{'Would delete' if dry_run else 'Deleted'} {len(files)} files, {size / 1e6:,.1f} MB")


@app.command()
def predict(
    data: Annotated[Path, Argument(help="A table, or a folder of images or meshes.")],
    output: Annotated[Path, Option("--output", "-o", help="A CSV, TSV, xlsx or Parquet file.")],
    label: Annotated[str | None, Option(help="The column of labels; blank means unknown.")] = None,
    labels: Annotated[str | None, Option(help="For a folder, a table of files and labels.")] = None,
    id: Annotated[str | None, Option(help="The column that names the rows.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column that is not a feature.")] = None,
    features: Annotated[
        list[str] | None, Option(help="A column to use; for images, a timm model.")
    ] = None,
    sheet: Annotated[str | None, Option(help="A workbook's sheet.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, if it is ambiguous.")] = None,
    minus_one: Annotated[
        str | None, Option(help="What the label -1 means, if it is ambiguous: class or unlabeled.")
    ] = None,
    graph: Annotated[str | None, Option(help="Your own graph between the rows.")] = None,
    new: Annotated[Path | None, Option(help="More rows, to label with the same fit.")] = None,
    new_output: Annotated[Path | None, Option(help="For --new; OUTPUT-new by default.")] = None,
    picture: Annotated[Path | None, Option("--map", help="Draw a 2-D map to this file.")] = None,
) -> None:
    """Label your data from a few labels, with nothing to tune."""
    from lapweave.labeling.predict import predict

    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {decimal!r}")
    if minus_one not in (None, "class", "unlabeled"):
        raise InputError(f"--minus-one must be class or unlabeled, and not {minus_one!r}")
    given = {
        "minus_one": minus_one,
        "label": label,
        "labels": labels,
        "id": id,
        "ignore": ignore,
        "features": features,
        "sheet": sheet,
        "decimal": decimal,
        "graph": graph,
    }
    spec = {key: value for key, value in given.items() if value}
    more = (new, new_output or output.with_stem(f"{output.stem}-new")) if new else None
    for line in predict(data, spec, output, more, picture):
        print(line)


@app.command()
def archive(
    output: Annotated[Path, Option("--output", "-o", help="FILE.zip, or a folder to keep in git.")],
    experiment: Annotated[list[str] | None, Option(help="By default, all in results/.")] = None,
    with_data: Annotated[bool, Option("--with-data", help="Include the datasets' files.")] = False,
    force: Annotated[bool, Option("--force", help="Replace an archive of that name.")] = False,
) -> None:
    """Pack results with all that is needed to verify them later."""
    from lapweave.archives.packing import pack

    print(f"Archived {', '.join(pack(output, experiment, with_data, force))} in {output}")


@app.command()
def verify(
    archive: Annotated[Path, Argument(help="A zip file or a folder that `archive` wrote.")],
    quick: Annotated[bool, Option("--quick", help="Only one cheap cell of each method.")] = False,
    experiment: Annotated[list[str] | None, Option(help="Only this experiment.")] = None,
    dataset: Annotated[list[str] | None, Option(help="Only this dataset.")] = None,
    method: Annotated[list[str] | None, Option(help="Only this method.")] = None,
    tolerance: Annotated[float, Option(min=0, help="The largest difference in a score.")] = 0.002,
    allow_code: Annotated[
        bool, Option("--allow-code", help="Run its plugins and import paths.")
    ] = False,
    cores: Annotated[int | None, Option(min=1, help="By default, all.")] = None,
) -> None:
    """Recompute an archive's scores in a clean folder, and compare."""
    from lapweave.archives.verification import verify

    part = {"experiment": experiment, "dataset": dataset, "method": method}
    report = verify(
        archive, {k: v for k, v in part.items() if v}, quick, tolerance, allow_code, cores
    )
    print("\n".join(report.lines()))
    raise typer.Exit(bool(report.problems))
