from lapweave._utils.clock import work_seconds
from lapweave._utils.progress import progress
from lapweave.core.graph import Graph
from lapweave.core.registry import find, load_plugins
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import MatrixRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset
from lapweave.pipeline.store.matrices import matrix_name

with running() as job:
    recipe, dataset = job.recipe(MatrixRecipe), read_dataset(job.inputs["features"])
    with job.storing(recipe.runs_users_code) as file:
        load_plugins(recipe.plugins)
        regularizer, started = find(recipe.method), work_seconds()
        for training in training_sets(dataset, job.inputs):
            for options in progress(recipe.settings, "matrices"):
                name = matrix_name(training.number, options)
                try:
                    graph = Graph.of(training.points_for(options), regularizer, options)
                    hdf5.put(file, name, graph.matrix)
                    if graph.nodes.found:
                        hdf5.put(file, f"{name}-nodes", graph.nodes.index)
                except (Exception, SystemExit) as error:  # the cells that need it will report this
                    hdf5.put(file, f"{name}-failed", job.failed(error))
        hdf5.put(file, "held_out", "splits" in job.inputs)
        hdf5.put(file, "seconds", work_seconds() - started)
