import numpy as np

from lapweave.experiment import store
from lapweave.experiment.evaluation import Evaluation
from lapweave.experiment.features import read_dataset
from lapweave.experiment.job import running
from lapweave.experiment.splits import Splits
from lapweave.experiment.stages import stages
from lapweave.progress import progress
from lapweave.registry import load_plugins

with running() as job, job.storing() as file:
    load_plugins(job.recipe["plugins"])
    dataset, splits = read_dataset(job.inputs["features"]), Splits.read(job.inputs["splits"])
    outcomes = []
    for stage in stages(dataset, job.inputs):
        evaluation = Evaluation(job.recipe, dataset, splits, stage, job.failed)
        for cell in progress(job.recipe["cells"], job.recipe["method"]):
            outcomes += evaluation.run(cell)
    store.put(file, "rows", [outcome.row for outcome in outcomes])
    store.put(file, "predicted", np.array([outcome.predicted for outcome in outcomes]))
    store.put(file, "scored", np.array([outcome.scored for outcome in outcomes]))
