from lapweave.core.plugins import load_plugins
from lapweave.pipeline.jobs.curves import outcomes_of, store_outcomes
from lapweave.pipeline.jobs.evaluation import Evaluation
from lapweave.pipeline.jobs.finished_cells import FinishedCells
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.relatives import relatives_of
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.recipes import CurveRecipe
from lapweave.pipeline.store.datasets import read_dataset, read_splits

with running() as job:
    recipe = job.recipe(CurveRecipe)
    dataset, splits = read_dataset(job.inputs["features"]), read_splits(job.inputs["splits"])
    with job.storing(recipe.runs_users_code) as file:
        load_plugins(recipe.plugins)
        finished = FinishedCells(relatives_of(job), recipe)
        evaluations = (
            Evaluation(recipe, dataset, splits, training, job.failed)
            for training in training_sets(dataset, job.inputs)
        )
        outcomes = (outcome for each in evaluations for outcome in outcomes_of(job, each, finished))
        store_outcomes(file, outcomes, recipe.store_scores)
