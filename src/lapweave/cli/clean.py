from typing import Annotated

from typer import Option

from lapweave.cli.arguments import DEFAULT_CONFIG, ConfigFile


def clean(
    config: ConfigFile = DEFAULT_CONFIG,
    everything: Annotated[bool, Option("--all", help="Empty all of results/store/.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Only list the files.")] = False,
) -> None:
    """Delete the files in results/store/ that are no longer needed.

    A file is kept if the config or any experiment's results use it.
    """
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
