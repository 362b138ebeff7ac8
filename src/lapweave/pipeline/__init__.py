"""Running a config through Snakemake.

`planning/` turns the config into a plan of jobs, `running/` hands that to Snakemake, `jobs/` does
the jobs' work, and `store/` keeps their results.
"""
