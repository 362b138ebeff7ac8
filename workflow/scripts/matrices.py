from lapweave._utils.progress import progress
from lapweave.core.graph import Graph
from lapweave.core.plugins import load_plugins
from lapweave.core.registry import find
from lapweave.pipeline.jobs.building import built, copied
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.relatives import relatives_of
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import MatrixRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset
from lapweave.pipeline.store.matrices import matrix_name

with running() as job:
    recipe, dataset = job.recipe(MatrixRecipe), read_dataset(job.inputs["features"])
    with job.storing(recipe.runs_users_code) as file:
        load_plugins(recipe.plugins)
        regularizer, relatives = find(recipe.method), relatives_of(job)
        seconds = {}
        for training in training_sets(dataset, job.inputs):
            for options in progress(recipe.settings, "matrices"):
                name = matrix_name(training.number, options)
                graph = Graph.of(training.points_for(options), regularizer, options)
                values, seconds[name] = copied(relatives, name) or built(job, graph, name)
                for key, value in values.items():
                    hdf5.put(file, key, value)
        hdf5.put(file, "held_out", "splits" in job.inputs)
        hdf5.put(file, "seconds", seconds)
