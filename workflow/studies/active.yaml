# The default acquisition against random labels and GraphLearning's rules. The `design-*` datasets
# shaped it; the `aside-*` ones were set aside for one run at the end. Run it from the checkout's
# root; it needs the `text` extra. benchmarks/active.py has the commands, and sums up the scores.
# It takes the group and the protocol from each experiment's name.
plugins: [workflow/plugins/peers.py, workflow/plugins/peer_acquisitions.py]

datasets:
  usps: {base: usps, sample: 2000}
  fashion_mnist: {base: fashion_mnist, sample: 2000}
  yale_b: {base: yale_b, per_class: 32}
  letters: {base: letters, sample: 1500}
  banking77: {base: banking77, sample: 2000}
  telco: {base: telco, sample: 1000}
  phoneme: {base: phoneme, sample: 1000}
  pie: {base: pie, per_class: 25}
  scene15: {base: scene15, per_class: 100}
  clinc150: {base: clinc150, per_class: 15}
  adult: {base: adult, sample: 1000}

experiments:
  design-classes: &classes
    about: >
      Five rounds of as many questions as there are classes. Any row may be asked, and the others
      are scored. One random label to start with makes the repeats differ.
    datasets: [digits, usps, fashion_mnist, coil20, yale_b, letters, glass, banking77, cora]
    methods: [auto]
    splits: unstratified
    repeats: 3
    active: &from_one_label
      acquisitions: [default, random, uncertainty, gl_uncertainty, gl_variance, gl_sigma, gl_model_change,
                     gl_model_change_variance]
      start: 1
      pool: 100%
    claims:
      - &beats_random {method: auto/default, beats: auto/random, over: round, within: [5, 5]}
      - {<<: *beats_random, beats: auto/gl_model_change_variance}

  design-laplace: &laplace
    <<: *classes
    about: The same for GraphLearning's rules with its own model, Laplace learning, on its own graph.
    methods: [gl_laplace]
    set: {k: 10, self_tuned: true, t_scale: 0.25}
    active:
      <<: *from_one_label
      acquisitions: [gl_uncertainty, gl_variance, gl_sigma, gl_model_change, gl_model_change_variance]
    claims: []

  design-pools: &pools
    about: From no label. A random half of the rows may be asked, and the other half is scored.
    datasets: [digits, usps, glass]
    methods: [auto]
    repeats: 5
    active: {acquisitions: [default, random, coverage, variance, model_change]}
    claims: [*beats_random]

  design-noisy: &noisy
    about: Noisy tables of two classes, in rounds of ten questions, with such halves.
    datasets: [telco, titanic, phoneme, horse_colic]
    methods: [auto]
    repeats: 15
    active: {acquisitions: [default, random, uncertainty], batch: 10, targets: [70%, 75%, 80%]}
    claims: [*beats_random]

  aside-classes: {<<: *classes, datasets: &aside [pie, scene15, ecoli, clinc150, citeseer]}
  aside-laplace: {<<: *laplace, datasets: *aside}
  aside-pools: {<<: *pools, datasets: [scene15, ecoli]}
  aside-noisy: {<<: *noisy, datasets: [pima, credit, adult]}
