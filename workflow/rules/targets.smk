rule fetch:
    """Stop once the datasets are downloaded."""
    input:
        plan.outputs("fetch"),


rule features:
    """Stop once the datasets are vectors."""
    input:
        plan.outputs("featurize"),


rule matrices:
    """Stop once the matrices are stored."""
    input:
        plan.outputs("matrices"),


rule scores:
    """Stop before the figures."""
    input:
        pipeline.rules.results("summarize"),


rule archive:
    """Pack the results into results/archive.zip. It declares no output, so it is never stale."""
    input:
        rules.all.input,
    log:
        "results/logs/archive.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        experiments=[f"--experiment={name}" for name in plan.experiments],
        lapweave=pipeline.commands.lapweave,
    shell:
        "{params.lapweave} archive --force --output results/archive.zip {params.experiments:q} 2>&1 | tee {log:q}"


rule verify:
    """Recompute the archive that LAPWEAVE_ARCHIVE names, or else results/archive.zip."""
    input:
        os.environ.get("LAPWEAVE_ARCHIVE", "results/archive.zip"),
    log:
        "results/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: lambda wildcards: workflow.cores
    params:
        lapweave=pipeline.commands.lapweave,
    shell:
        "{params.lapweave} verify {input:q} --cores {threads} 2>&1 | tee {log:q}"
