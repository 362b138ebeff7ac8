# Run every experiment of config.yaml, or of the file given with --configfile.

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own code, whatever else is installed.
sys.path.insert(0, str(Path(str(workflow.current_basedir), "src")))

from lapweave.pipeline.running.snakefile import Pipeline

pipeline = Pipeline(workflow, config)
plan = pipeline.plan


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        pipeline.rules.results("summarize", "plot", "report"),


include: "workflow/rules/common.smk"
include: "workflow/rules/store.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/targets.smk"


onstart:
    pipeline.start()


onsuccess:
    pipeline.finish()


onerror:
    pipeline.terminal.close()
