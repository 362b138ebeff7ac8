import os
import sys

from lapweave._utils.errors import InputError
from lapweave.cli.arguments import DEFAULT_CONFIG


def run() -> None:
    """Run a config: lapweave run [CONFIG] [Snakemake's flags and targets]."""
    from lapweave.config.yaml_files import read_settings
    from lapweave.pipeline.running import launch

    flags = sys.argv[sys.argv.index("run") + 1 :]  # as typed, since Typer drops `--`
    config = launch.take_config(flags) or DEFAULT_CONFIG
    if config == DEFAULT_CONFIG and not config.exists():
        raise InputError("there is no config.yaml here; name a config, or run `lapweave init`")
    read_settings([config])  # reports broken YAML in a line, where Snakemake gives a traceback
    command = launch.snakemake_command(config, flags)
    os.execve(sys.executable, command, launch.contained_environment())
