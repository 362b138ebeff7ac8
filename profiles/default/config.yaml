# Snakemake reads this on every run, and it overrides --profile, so it holds no cluster settings.
nolock: true # the workflow takes a lock of its own, which a killed run cannot leave behind
rerun-triggers: [mtime] # a file's name holds its recipe, inputs and code
scheduler: greedy
