# Jobs use `shell:`, since a `script:` reruns when it is touched and borrows the host's packages.
# Each finds its recipe in the plan, by the name of its first output.
JOB = "NUMBA_NUM_THREADS={threads} {params.script} {output:q} 2>&1 | tee {log:q} >&2"


def inputs(output):
    """An output's name already says what it was made from, so its inputs' times mean nothing.

    They are not ancient after a forced job: Snakemake would skip all that follows it.
    """

    def listed(wildcards):
        files = pipeline.inputs(output, wildcards)
        return (
            [ancient(file) for file in files] if pipeline.is_settled(output, wildcards) else files
        )

    return listed


ENVIRONMENT = str(Path(str(workflow.current_basedir), "../../envs/lapweave.yaml").resolve())
CNN_ENVIRONMENT = str(Path(ENVIRONMENT).with_name("cnn.yaml"))
