from lapweave.data.splits import draw_splits
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.recipes import SplitRecipe
from lapweave.pipeline.store.datasets import read_dataset, write_splits

with running() as job, job.storing() as file:
    recipe = job.recipe(SplitRecipe)
    dataset = read_dataset(job.inputs["features"], without=("X", "ids", "samples"))
    write_splits(file, draw_splits(dataset, **recipe.model_dump()))
