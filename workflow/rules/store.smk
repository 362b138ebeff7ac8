# The wildcard `name` is a readable prefix, and a hash of the job's recipe, inputs and code.


rule download:
    """Fetch a catalog dataset on the submitting host, since compute nodes are often offline."""
    output:
        stamp="data/{dataset}/.fetched-{name}",
    log:
        "results/logs/fetch/{dataset}-{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=script("fetch"),
    shell:
        RUN_SCRIPT


rule featurize:
    """Read a dataset, and describe each point by a vector."""
    input:
        download=planned("download"),
    output:
        features="results/store/features/{name}.h5",
    log:
        "results/logs/featurize/{name}.log",
    group:
        batch
    conda:
        ENVIRONMENT
    threads: request("threads")
    resources:
        group_cores=same_as_threads,
        mem_mb=request("mem_mb"),
        runtime=request("runtime"),
    params:
        script=script("featurize"),
    shell:
        RUN_SCRIPT


# The same by a pretrained network. A profile can give this rule a GPU.
use rule featurize as featurize_cnn with:
    output:
        features="results/store/features/{name}.cnn.h5",
    conda:
        CNN_ENVIRONMENT


rule splits:
    """Draw which points are labeled, and which held out."""
    input:
        features=planned("features"),
    output:
        splits="results/store/splits/{name}.h5",
    log:
        "results/logs/splits/{name}.log",
    group:
        batch
    conda:
        ENVIRONMENT
    threads: request("threads")
    resources:
        group_cores=same_as_threads,
        mem_mb=request("mem_mb"),
        runtime=request("runtime"),
    params:
        script=script("splits"),
    shell:
        RUN_SCRIPT


rule neighbors:
    """Find each point's nearest neighbors once for all methods, or with held-out points per split."""
    input:
        features=planned("features"),
        splits=planned("splits"),
    output:
        neighbors="results/store/neighbors/{name}.h5",
    log:
        "results/logs/neighbors/{name}.log",
    group:
        batch
    conda:
        ENVIRONMENT
    threads: request("threads")
    resources:
        group_cores=same_as_threads,
        mem_mb=request("mem_mb"),
        runtime=request("runtime"),
    params:
        script=script("neighbors"),
    shell:
        RUN_SCRIPT


rule build_matrices:
    """Build one regularizer's matrices for one curve."""
    input:
        features=planned("features"),
        splits=planned("splits"),
        neighbors=planned("neighbors"),
    output:
        matrices="results/store/matrices/{name}.h5",
    log:
        "results/logs/matrices/{name}.log",
    group:
        batch
    conda:
        ENVIRONMENT
    threads: request("threads")
    resources:
        group_cores=same_as_threads,
        mem_mb=request("mem_mb"),
        runtime=request("runtime"),
    params:
        script=script("matrices"),
    shell:
        RUN_SCRIPT


rule evaluate:
    """Score one method on one dataset along one axis. It gets neighbors only if its matrices
    depend on tuning.
    """
    input:
        features=planned("features"),
        splits=planned("splits"),
        matrices=planned("matrices"),
        neighbors=planned("neighbors"),
    output:
        scores="results/store/curves/{name}.h5",
    log:
        "results/logs/evaluate/{name}.log",
    group:
        batch
    conda:
        ENVIRONMENT
    threads: request("threads")
    resources:
        group_cores=same_as_threads,
        mem_mb=request("mem_mb"),
        runtime=request("runtime"),
    params:
        script=script("evaluate"),
    shell:
        RUN_SCRIPT
