import numpy as np

from lapweave.experiment import store
from lapweave.experiment.features import read_dataset
from lapweave.experiment.job import running
from lapweave.experiment.stages import stages

with running() as job, job.storing() as file:
    for stage in stages(read_dataset(job.inputs["features"]), job.inputs):
        points, exact = stage.points, job.recipe["exact"]
        found = points.nearest_distinct(min(job.recipe["k"], len(points) - 1), exact)
        store.put(file, f"{stage.number}/indices", found.indices.astype(np.int32))
        store.put(file, f"{stage.number}/distances", found.distances)
        store.put(file, f"{stage.number}/approximate", points.is_approximate(exact))
