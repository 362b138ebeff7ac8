# snakemake --profile workflow/profiles/slurm. docs/clusters.md says what to change for your site.
# Threads, memory and time come from the rules, follow the data's size, and grow with each retry.
executor: slurm
jobs: 100
cores: 64
retries: 2
latency-wait: 60
keep-going: true

# squeue works without accounting, and the workflow asks it often enough for any MinJobAge of 3
# seconds or more. With accounting, sacct is gentler on the controller.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 1

# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
# set-resources:
#   featurize_cnn: {gpu: 1, slurm_partition: my_gpu_partition}
