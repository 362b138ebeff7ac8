"""The glue to Snakemake: the rules' inputs and commands, and what a run says and does."""
