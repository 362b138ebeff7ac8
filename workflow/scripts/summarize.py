from lapweave.pipeline.jobs.collection import collect
from lapweave.pipeline.jobs.job import running
from lapweave.report.writing import write_tables

with running() as job, job.stamping() as folder:
    write_tables(collect(job), folder)
