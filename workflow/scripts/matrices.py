from lapweave.core.plugins import load_plugins
from lapweave.pipeline.jobs.building import matrices_of
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.relatives import relatives_of
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import MatrixRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset

with running() as job:
    recipe, dataset = job.recipe(MatrixRecipe), read_dataset(job.inputs["features"])
    with job.storing(recipe.runs_users_code) as file:
        load_plugins(recipe.plugins)
        relatives = relatives_of(job)
        seconds = {}
        for training in training_sets(dataset, job.inputs):
            for name, matrix in matrices_of(job, recipe, training, relatives):
                seconds[name] = matrix.seconds
                for key, value in matrix.values.items():
                    hdf5.put(file, key, value)
        hdf5.put(file, "held_out", "splits" in job.inputs)
        hdf5.put(file, "seconds", seconds)
