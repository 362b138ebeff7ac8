from lapweave._utils.files import write_text
from lapweave.pipeline.jobs.job import running
from lapweave.report.page import page, read_derived
from lapweave.report.results import Results

with running() as job, job.stamping() as folder:
    results = Results.read(folder)
    text = page(results, read_derived(results, folder), folder / "figures")
    write_text(folder / "report.html", text)
