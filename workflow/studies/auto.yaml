# `auto` against what a good practitioner would use. The `design-*` datasets shaped `auto`; the
# `aside-*` ones were set aside, and run once it was fixed. Run it from the checkout's root; it needs the
# `text` extra. benchmarks/yardstick.py has the commands, and sums up the scores.
# It takes the group, the kind of data and the way of drawing labels from each experiment's name.
plugins: [workflow/plugins/peers.py, workflow/plugins/on_view.py]

datasets:
  usps: {base: usps, per_class: 400}
  fashion_mnist: {base: fashion_mnist, per_class: 400}
  scene15: {base: scene15, per_class: 100}
  telco: {base: telco, sample: 2000}
  letters: {base: letters, sample: 2000}
  phoneme: {base: phoneme, sample: 2000}
  mammography: {base: mammography, sample: 2000}
  adult: {base: adult, sample: 2000}
  mushrooms: {base: mushrooms, sample: 2000}
  sms_spam: {base: sms_spam, sample: 2000}

methods:
  random_forest: {base: sklearn.ensemble.RandomForestClassifier}
  extra_trees: {base: sklearn.ensemble.ExtraTreesClassifier}
  poisson_mbo_true_sizes: {base: poisson_mbo, class_sizes: oracle}
  # Each runs on every view of the sweep, and the summary takes the best in hindsight.
  poisson_on_view: {base: on_view, peer: poisson}
  poisson_mbo_on_view: {base: on_view, peer: poisson_mbo}
  smooth_logistic_on_view: {base: on_view, peer: smooth_logistic}
  logistic_on_view: {base: on_view, peer: sk_logistic}
  # `sk_logistic` tries the standardized view by itself, and is slow on it. So it is not swept.
  poisson_standardized: {base: poisson_on_view, view: standardized}
  poisson_mbo_standardized: {base: poisson_mbo_on_view, view: standardized}
  smooth_logistic_standardized: {base: smooth_logistic_on_view, view: standardized}

experiments:
  design-images:
    about: Images in ten classes, with labels per class.
    datasets:
      digits: {methods: [auto, sk_logistic, sk_svm, random_forest, extra_trees, poisson, poisson_mbo, smooth_logistic,
                         poisson_mbo_true_sizes]}
      usps: &wide
        methods: [auto, sk_logistic, sk_svm, random_forest, extra_trees, poisson, poisson_mbo, smooth_logistic,
                  poisson_mbo_true_sizes, poisson_on_view, poisson_mbo_on_view, smooth_logistic_on_view, logistic_on_view,
                  poisson_standardized, poisson_mbo_standardized, smooth_logistic_standardized]
        sweep: {view: [leading, leveled, whitened]} # the other peers run on the plain view
      fashion_mnist: *wide
    repeats: 5
    # The graph is GraphLearning's: ten neighbors, with its symmetric Gaussian kernel.
    set: &per_class {labeled: [1, 3, 10], k: 10, self_tuned: true, t_scale: 0.25}

  design-images-many-classes:
    about: Images in 20 and 38 classes, with labels per class. Tuning the peers is slow here.
    datasets: {coil20: *wide, yale_b: *wide}
    repeats: 3
    set: *per_class

  design-images-random:
    about: Images, with labels drawn at random.
    datasets: {digits: {}, usps: *wide}
    methods: &everyone [auto, sk_logistic, sk_svm, random_forest, extra_trees, poisson, poisson_mbo, smooth_logistic]
    splits: unstratified
    repeats: 5
    set: {<<: *per_class, labeled: [20, 60]}

  design-tables-random:
    about: Tables, with labels drawn at random.
    datasets:
      telco:
      penguins:
      titanic:
      letters:
      breast_cancer:
      ionosphere:
      horse_colic:
      phoneme:
      mammography:
      glass: &small {set: {labeled: [20, 60]}} # 200 labels would leave almost no row to score
      wine: *small
    methods: *everyone
    splits: unstratified
    repeats: 5
    set: &at_random {<<: *per_class, labeled: [20, 60, 200]}

  design-tables:
    about: Tables, with labels per class.
    datasets: [penguins, titanic, breast_cancer, glass, wine]
    methods: *everyone
    repeats: 5
    set: &three_per_class {<<: *per_class, labeled: 3}

  design-sentences:
    about: Intents, on the official splits of five labels per class.
    datasets: {banking77: {set: {labeled: 385}}, clinc150: {set: {labeled: 750}}}
    methods: *everyone
    splits: official
    repeats: 1
    set: {k: 10, self_tuned: true, t_scale: 0.25}

  design-graphs-public:
    about: Citation graphs, on Planetoid's public split.
    datasets: [cora, citeseer]
    methods: *everyone
    splits: official
    repeats: 1

  design-graphs:
    about: Citation graphs, with five labels per class.
    datasets: [cora, citeseer]
    methods: *everyone
    repeats: 5
    set: {labeled: 5}

  aside-images:
    about: Photographs as pixels, with labels per class.
    datasets: {uc_merced: *wide, scene15: *wide}
    repeats: 3
    set: *per_class

  aside-tables-random:
    about: Tables, with labels drawn at random.
    datasets: {adult: {}, credit: {}, mushrooms: {}, ecoli: {}, oil_spill: {}, pima: {}, sonar: *small}
    methods: *everyone
    splits: unstratified
    repeats: 5
    set: *at_random

  aside-tables:
    about: Tables, with labels per class.
    datasets: [credit, sonar, ecoli]
    methods: *everyone
    repeats: 5
    set: *three_per_class

  aside-sentences-random:
    about: Text messages, with labels drawn at random.
    datasets: [sms_spam]
    methods: *everyone
    splits: unstratified
    repeats: 5
    set: *at_random
