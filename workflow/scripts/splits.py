from lapweave.data.splits import draw_splits
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.store.datasets import read_dataset

with running() as job, job.storing() as file:
    dataset = read_dataset(job.inputs["features"], without=("X", "ids", "samples"))
    draw_splits(dataset, **job.recipe).write(file)
