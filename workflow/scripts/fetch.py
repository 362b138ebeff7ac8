from lapweave.data.catalog.entries import entry
from lapweave.data.catalog.reading import fetch
from lapweave.pipeline.jobs.job import running

with running() as job, job.stamping():
    fetch(entry(job.recipe["source"]["name"]), job.root / "data")
