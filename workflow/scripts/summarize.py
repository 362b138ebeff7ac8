from lapweave.experiment.collection import collect
from lapweave.experiment.job import running
from lapweave.report.writing import write_tables

with running() as job, job.stamping() as folder:
    write_tables(collect(job), folder)
