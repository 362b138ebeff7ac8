"""Forks `python -m snakemake` for each line of its input, so that tests share its slow imports.

It imports nothing of lapweave, which each run takes from its own checkout.
"""

import gc
import json
import os
import runpy
import sys

import snakemake.cli

snakemake.cli.get_argument_parser()  # which imports Snakemake's plugins
gc.freeze()
for line in sys.stdin:
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    sys.argv[1:], folder, environment, output = json.loads(line)
    os.chdir(folder)
    sys.path[0] = folder
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    break
