import numpy as np

from lapweave._utils.progress import progress
from lapweave.core.registry import load_plugins
from lapweave.data.splits import Splits
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.training_sets import stages
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset

with running() as job, job.storing() as file:
    load_plugins(job.recipe["plugins"])
    dataset, splits = read_dataset(job.inputs["features"]), Splits.read(job.inputs["splits"])
    outcomes = []
    for stage in stages(dataset, job.inputs):
        evaluation = Evaluation(job.recipe, dataset, splits, stage, job.failed)
        for cell in progress(job.recipe["cells"], job.recipe["method"]):
            outcomes += evaluation.run(cell)
    hdf5.put(file, "rows", [outcome.row for outcome in outcomes])
    hdf5.put(file, "predicted", np.array([outcome.predicted for outcome in outcomes]))
    hdf5.put(file, "scored", np.array([outcome.scored for outcome in outcomes]))
