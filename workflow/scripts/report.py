from lapweave._utils.files import write_text
from lapweave.pipeline.jobs.job import running
from lapweave.report.page import page
from lapweave.report.results import Results

with running() as job, job.stamping() as folder:
    write_text(folder / "report.html", page(Results.read(folder), folder / "figures"))
