from pathlib import Path

from lapweave.cli.arguments import DEFAULT_CONFIG, ConfigFile


def check(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Validate a config, and count its jobs and cells.

    A cell is one method, run on one split of one dataset in one setting.
    """
    from lapweave.config.yaml_files import read_settings
    from lapweave.pipeline.planning.planner import make_plan

    plan = make_plan(read_settings([config]))
    for name, stamps in plan.experiments.items():
        print(f"{name}: {plan.jobs[stamps['summarize']].cost.fits:,} cells")
    done = sum(Path(output).exists() for output in plan.jobs)
    print(f"{config} is valid: {len(plan.jobs):,} jobs, of which {done:,} are done")
