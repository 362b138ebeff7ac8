# `snakemake --cores 8` runs this file. docs/config.md lists every key.
experiments:
  first-look:
    about: Patch alignment and its three rivals, on data that needs no download.
    datasets: [circles, digits]
    methods: [lap, nlap, ll, tcpa]
    repeats: 20
    set: {k: 10, labeled: 5}
    sweep:
      labeled: [1, 3, 5, 10, 20]
      k: [5, 10, 15, 20]
