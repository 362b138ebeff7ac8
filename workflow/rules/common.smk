# Jobs use `shell:`, since a `script:` reruns when its file is touched, and under conda would import
# the host's packages. A script finds its recipe in the plan, by the name of its first output. What
# it prints goes to its log, and if it fails also to the screen, since a full disk can lose the log.
RUN_SCRIPT = (
    "said=$(NUMBA_NUM_THREADS={threads} {params.script} {output:q} 2>&1 | tee {log:q})"
    ' || {{ echo "$said" >&2; exit 1; }}'
)

ENVIRONMENT = str(Path(str(workflow.current_basedir), "../../envs/lapweave.yaml").resolve())
CNN_ENVIRONMENT = str(Path(ENVIRONMENT).with_name("cnn.yaml"))

# planned(role) gives a job's input files in that role, request(resource) what it asks a cluster
# for, batch the quick jobs that it is submitted with, and script(name) the command that runs
# workflow/scripts/<name>.py.
planned = pipeline.rules.planned
request = pipeline.rules.request
batch = pipeline.rules.group
script = pipeline.commands.script


def same_as_threads(wildcards, threads):
    return threads


# A limit on this resource applies to each group of jobs, and not to all of them together.
resource_scopes:
    group_cores="local",


wildcard_constraints:
    name=r"[\w+-]+",
