from lapweave.clock import work_seconds
from lapweave.experiment import store
from lapweave.experiment.features import read_dataset
from lapweave.experiment.job import running
from lapweave.experiment.stages import matrix_name, stages
from lapweave.progress import progress
from lapweave.registry import find, load_plugins

with running() as job, job.storing() as file:
    load_plugins(job.recipe["plugins"])
    regularizer, started = find(job.recipe["regularizer"]), work_seconds()
    for stage in stages(read_dataset(job.inputs["features"]), job.inputs):
        for options in progress(job.recipe["settings"], "matrices"):
            name = matrix_name(stage.number, options)
            try:
                graph = stage.points_for(options).graph(regularizer, options)
                store.put(file, name, graph.matrix)
                if graph.nodes.found:
                    store.put(file, f"{name}-nodes", graph.nodes.index)
            except (Exception, SystemExit) as error:  # the cells that need it will report this
                store.put(file, f"{name}-failed", job.failed(error))
    store.put(file, "held_out", "splits" in job.inputs)
    store.put(file, "seconds", work_seconds() - started)
