import numpy as np

from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import NeighborRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset

with running() as job, job.storing() as file:
    recipe = job.recipe(NeighborRecipe)
    for training in training_sets(read_dataset(job.inputs["features"]), job.inputs):
        points = training.points
        found = points.nearest_distinct(min(recipe.k, len(points) - 1), recipe.exact)
        hdf5.put(file, f"{training.number}/indices", found.indices.astype(np.int32))
        hdf5.put(file, f"{training.number}/distances", found.distances)
        hdf5.put(file, f"{training.number}/approximate", points.is_approximate(recipe.exact))
