# The experiments section of a paper on a new method. Run it from the checkout's root; it downloads
# nothing. docs/paper.md walks through it.
plugins: [workflow/studies/example.py]

datasets:
  rings: {base: circles, per_class: 250} # so sparse that some edges cross the gaps

# Formulas go between dollar signs. Single quotes keep YAML from reading their backslashes.
names:
  shared: 'Shared-neighbor $L_\alpha$'
  knn: 1-NN
  lap: Laplacian
  poisson: Poisson
  tcpa: TCPA
  rings: Rings
  digits: 'Digits ($8 \times 8$)'
  alpha: 'exponent $\alpha$'
  sigma: 'width $\sigma$'
highlight: shared

experiments:
  example:
    about: Weighing edges by shared neighbors, against four known methods.
    datasets: [digits, rings] # tables and figures follow the order of these two lists
    methods: [knn, lap, poisson, tcpa, shared]
    metrics: [accuracy, macro_f1]
    repeats: 20
    set: &options {k: 10, labeled: 5}
    sweep:
      labeled: [1, 3, 10]
      label_noise: [0%, 10%, 20%, 30%, 40%]
    tables:
      - {name: main, over: labeled}
      - {name: noise, over: label_noise, metric: macro_f1, datasets: digits, rows: settings}
    figures:
      - {name: noise, kind: curves, over: label_noise}
      - {name: time, kind: time, over: labeled}
    claims:
      - {text: Shared neighbors beat the Laplacian, method: shared, beats: lap, over: labeled}
      - {text: They are better under label noise too, method: shared, beats: lap, over: label_noise}
      - {text: They beat Poisson learning, method: shared, beats: poisson, over: labeled}

  ablation:
    about: The new method's two options, varied together.
    datasets: [digits, rings]
    methods: [shared]
    repeats: 20
    set: *options
    joint:
      alpha: [0, 1, 2, 4]
      sigma: [0.25, 0.5, 1, 2, 4]
    figures:
      - {name: ablation, kind: heatmap}
