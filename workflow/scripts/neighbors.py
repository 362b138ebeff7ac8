import numpy as np

from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.training_sets import stages
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset

with running() as job, job.storing() as file:
    for stage in stages(read_dataset(job.inputs["features"]), job.inputs):
        points, exact = stage.points, job.recipe["exact"]
        found = points.nearest_distinct(min(job.recipe["k"], len(points) - 1), exact)
        hdf5.put(file, f"{stage.number}/indices", found.indices.astype(np.int32))
        hdf5.put(file, f"{stage.number}/distances", found.distances)
        hdf5.put(file, f"{stage.number}/approximate", points.is_approximate(exact))
