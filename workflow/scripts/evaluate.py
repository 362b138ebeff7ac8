import numpy as np

from lapweave._utils.progress import progress
from lapweave.core.plugins import load_plugins
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.finished_cells import FinishedCells
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.relatives import relatives_of
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import CurveRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset, read_splits

with running() as job:
    recipe = job.recipe(CurveRecipe)
    dataset, splits = read_dataset(job.inputs["features"]), read_splits(job.inputs["splits"])
    with job.storing(recipe.runs_users_code) as file:
        load_plugins(recipe.plugins)
        finished = FinishedCells(relatives_of(job), recipe.conditions)
        outcomes = []
        for training in training_sets(dataset, job.inputs):
            evaluation = Evaluation(recipe, dataset, splits, training, job.failed)
            for condition in progress(recipe.conditions, recipe.method):
                outcomes += finished.of(condition, training.repeats) or evaluation.run(condition)
        hdf5.put(file, "rows", [outcome.row for outcome in outcomes])
        hdf5.put(file, "predicted", np.array([outcome.predicted for outcome in outcomes]))
        hdf5.put(file, "scored", np.array([outcome.scored for outcome in outcomes]))
