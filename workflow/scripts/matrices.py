from time import process_time

from lapweave.errors import FATAL, cause_of
from lapweave.experiment import store
from lapweave.experiment.features import read_dataset
from lapweave.experiment.job import running
from lapweave.experiment.stages import matrix_name, stages
from lapweave.progress import progress
from lapweave.registry import find, load_plugins

with running() as job, store.writing(job.output, job.recipe) as file:
    load_plugins(job.recipe["plugins"])
    regularizer, started = find(job.recipe["regularizer"]), process_time()
    for stage in stages(read_dataset(job.inputs["features"]), job.inputs):
        for options in progress(job.recipe["settings"], "matrices"):
            name = matrix_name(stage.number, options)
            try:
                graph = stage.points.graph(regularizer, options)
                store.put(file, name, graph.matrix)
                if graph.nodes.found:
                    store.put(file, f"{name}-nodes", graph.nodes.index)
            except FATAL:
                raise
            except Exception as error:  # the cells that need this matrix will report it
                store.put(file, f"{name}-failed", cause_of(error))
    store.put(file, "held_out", "splits" in job.inputs)
    store.put(file, "seconds", process_time() - started)
