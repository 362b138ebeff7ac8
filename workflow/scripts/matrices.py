from lapweave._utils.clock import work_seconds
from lapweave._utils.progress import progress
from lapweave.core.registry import find, load_plugins
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.training_sets import matrix_name, stages
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset

with running() as job, job.storing() as file:
    load_plugins(job.recipe["plugins"])
    regularizer, started = find(job.recipe["regularizer"]), work_seconds()
    for stage in stages(read_dataset(job.inputs["features"]), job.inputs):
        for options in progress(job.recipe["settings"], "matrices"):
            name = matrix_name(stage.number, options)
            try:
                graph = stage.points_for(options).graph(regularizer, options)
                hdf5.put(file, name, graph.matrix)
                if graph.nodes.found:
                    hdf5.put(file, f"{name}-nodes", graph.nodes.index)
            except (Exception, SystemExit) as error:  # the cells that need it will report this
                hdf5.put(file, f"{name}-failed", job.failed(error))
    hdf5.put(file, "held_out", "splits" in job.inputs)
    hdf5.put(file, "seconds", work_seconds() - started)
