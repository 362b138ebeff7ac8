from lapweave.experiment.features import read_dataset
from lapweave.experiment.job import running
from lapweave.experiment.splits import draw_splits

with running() as job, job.storing() as file:
    dataset = read_dataset(job.inputs["features"], without=("X", "ids", "samples"))
    draw_splits(dataset, **job.recipe).write(file)
