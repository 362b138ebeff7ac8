from lapweave.datasets.catalog import entry
from lapweave.datasets.published import fetch
from lapweave.experiment.job import running

with running() as job, job.stamping():
    fetch(entry(job.recipe["source"]["name"]), job.root / "data")
