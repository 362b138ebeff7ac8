# Jobs use `shell:`, since a `script:` reruns when it is touched and borrows the host's packages.
PYTHON = (
    "NUMBA_NUM_THREADS={threads} OMP_NUM_THREADS={threads} OPENBLAS_NUM_THREADS={threads} "
    "PYTHONPATH={pipeline.python_path:q} {pipeline.python:q} -P"
)


def job(script):
    """A job finds its recipe in the plan, by the name of its first output."""
    return (
        f"{PYTHON} {{pipeline.scripts:q}}/{script}.py {{pipeline.plan_file:q}} {{output[0]:q}}"
        " 2>&1 | tee {log:q} >&2"
    )


def inputs(output):
    """An output's name already says what it was made from, so its inputs' times mean nothing."""
    return ancient(pipeline.inputs(output))


ENVIRONMENT = str(Path(str(workflow.current_basedir), "../../envs/lapweave.yaml").resolve())
CNN_ENVIRONMENT = str(Path(ENVIRONMENT).with_name("cnn.yaml"))
