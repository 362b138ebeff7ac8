DOWNLOAD = "data/{dataset}/.fetched-{name}"
FEATURES = "results/store/features/{name}.h5"
CNN_FEATURES = "results/store/features/{name}.cnn.h5"
SPLITS = "results/store/splits/{name}.h5"
NEIGHBORS = "results/store/neighbors/{name}.h5"
MATRICES = "results/store/matrices/{name}.h5"
CURVE = "results/store/curves/{name}.h5"


wildcard_constraints:
    name=r"[\w+-]+",


rule download:
    """Fetch a catalog dataset on the submitting host, since compute nodes are often offline."""
    output:
        DOWNLOAD,
    log:
        "results/logs/fetch/{dataset}-{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=pipeline.script("fetch"),
    shell:
        JOB


rule featurize:
    """Read a dataset and describe each point by a vector."""
    input:
        inputs(FEATURES),
    output:
        FEATURES,
    log:
        "results/logs/featurize/{name}.log",
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads", FEATURES)
    resources:
        mem_mb=pipeline.resource("mem_mb", FEATURES),
        runtime=pipeline.resource("runtime", FEATURES),
    params:
        script=pipeline.script("featurize"),
    shell:
        JOB


rule featurize_cnn:
    """Describe images by a pretrained network; a profile can give this rule a GPU."""
    input:
        inputs(CNN_FEATURES),
    output:
        CNN_FEATURES,
    log:
        "results/logs/featurize/{name}.log",
    conda:
        CNN_ENVIRONMENT
    threads: pipeline.resource("threads", CNN_FEATURES)
    resources:
        mem_mb=pipeline.resource("mem_mb", CNN_FEATURES),
        runtime=pipeline.resource("runtime", CNN_FEATURES),
    params:
        script=pipeline.script("featurize"),
    shell:
        JOB


rule splits:
    """Draw which points are labeled, and which held out."""
    input:
        inputs(SPLITS),
    output:
        SPLITS,
    log:
        "results/logs/splits/{name}.log",
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads", SPLITS)
    resources:
        mem_mb=pipeline.resource("mem_mb", SPLITS),
        runtime=pipeline.resource("runtime", SPLITS),
    params:
        script=pipeline.script("splits"),
    shell:
        JOB


rule neighbors:
    """Search once, more widely than any one matrix needs."""
    input:
        inputs(NEIGHBORS),
    output:
        NEIGHBORS,
    log:
        "results/logs/neighbors/{name}.log",
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads", NEIGHBORS)
    resources:
        mem_mb=pipeline.resource("mem_mb", NEIGHBORS),
        runtime=pipeline.resource("runtime", NEIGHBORS),
    params:
        script=pipeline.script("neighbors"),
    shell:
        JOB


rule build_matrices:
    """Build one regularizer's matrices for one curve."""
    input:
        inputs(MATRICES),
    output:
        MATRICES,
    log:
        "results/logs/matrices/{name}.log",
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads", MATRICES)
    resources:
        mem_mb=pipeline.resource("mem_mb", MATRICES),
        runtime=pipeline.resource("runtime", MATRICES),
    params:
        script=pipeline.script("matrices"),
    shell:
        JOB


rule evaluate:
    """Run one method on one dataset along one axis."""
    input:
        inputs(CURVE),
    output:
        CURVE,
    log:
        "results/logs/evaluate/{name}.log",
    conda:
        ENVIRONMENT
    threads: pipeline.resource("threads", CURVE)
    resources:
        mem_mb=pipeline.resource("mem_mb", CURVE),
        runtime=pipeline.resource("runtime", CURVE),
    params:
        script=pipeline.script("evaluate"),
    shell:
        JOB
