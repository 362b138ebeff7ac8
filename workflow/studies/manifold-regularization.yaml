# The experiments of Ma and Liu's "Recent Advances of Manifold Regularization", but for Scene-67
# (indoor67.yaml). docs/manifold-regularization.md gives the verdicts and each departure.
metrics: [map, map11, accuracy, macro_f1, ap]

datasets:
  # A stand-in: the paper's action data is not public.
  actions:
    base: daily_sports
    classes: [sitting, standing, lying_on_back, ascending_stairs, descending_stairs, walking,
              treadmill_flat, running, jumping, basketball]
    views: [torso, right_arm, left_arm, right_leg]
    per_class: 120
    scale: standard
  scene15_vgg: {base: scene15, features: vgg16.tv_in1k, scale: unit}
  uc_merced_vgg:
    base: uc_merced
    features: vgg16.tv_in1k
    scale: unit
    class_groups: # the paper names only the first
      - [baseballdiamond, golfcourse, tenniscourt]
      - [agricultural, chaparral, forest]
      - [beach, harbor, river]
      - [denseresidential, mediumresidential, sparseresidential, mobilehomepark]
      - [freeway, intersection, overpass, runway]
      - [airplane, buildings, parkinglot, storagetanks]

methods:
  plap2+kls: {base: plap+kls, p: 2}
  plap2+svm: {base: plap+svm, p: 2}
  plap2.8+kls: {base: plap+kls, p: 2.8}
  plap2.8+svm: {base: plap+svm, p: 2.8}
  plap1.1+kls: {base: plap+kls, p: 1.1}
  ensemble3+kls: {base: plap+ensemble+kls, members: &three {p: [2.5, 2.7, 2.8]}}
  ensemble3+svm: {base: plap+ensemble+svm, members: *three}
  ensemble5+kls: {base: plap+ensemble+kls, members: &five {p: [2.4, 2.5, 2.6, 2.7, 2.8]}}
  ensemble5+svm: {base: plap+ensemble+svm, members: *five}
  hypergraph+logistic: {base: hypergraph+logistic, tune: &sizes {k: {from: 5, to: 15, step: 1}}}
  hplap_tuned+logistic: {base: hplap+logistic, tune: *sizes}
  hypergraph_grouped+logistic: {base: hypergraph+logistic, within_groups: true}
  hplap_grouped+logistic: {base: hplap_tuned+logistic, within_groups: true}

names:
  kls: KLS
  svm: SVM
  lap+kls: Lap KLS
  lap+svm: Lap SVM
  hessian+kls: Hessian KLS
  hessian+svm: Hessian SVM
  plap+kls: $p$-Lap KLS
  plap+svm: $p$-Lap SVM
  plap2+kls: $p$-Lap KLS, $p = 2$
  plap2+svm: $p$-Lap SVM, $p = 2$
  plap2.8+kls: $p$-Lap KLS, $p = 2.8$
  plap2.8+svm: $p$-Lap SVM, $p = 2.8$
  plap1.1+kls: $p$-Lap KLS, $p = 1.1$
  must_link_product+kls: Must-link product KLS
  must_link_product+svm: Must-link product SVM
  must_link_sum+kls: Must-link sum KLS
  must_link_sum+svm: Must-link sum SVM
  cannot_link+kls: Cannot-link KLS
  cannot_link+svm: Cannot-link SVM
  ensemble3+kls: Ensemble of 3, KLS
  ensemble3+svm: Ensemble of 3, SVM
  ensemble5+kls: Ensemble of 5, KLS
  ensemble5+svm: Ensemble of 5, SVM
  lap+ensemble+kls: Ensemble of sensors, KLS
  logistic: Logistic
  lap+logistic: Lap
  plap+logistic: $p$-Lap
  hypergraph+logistic: Hypergraph
  hplap+logistic: Hypergraph $p$-Lap
  hplap_tuned+logistic: Hypergraph $p$-Lap
  hypergraph_grouped+logistic: Grouped hypergraph
  hplap_grouped+logistic: Grouped hypergraph $p$-Lap
  actions: Actions
  scene15_vgg: Scene-15
  uc_merced_vgg: UC-Merced
  p: $p$
  side: pairs given
  steps: steps of descent
  trace: objective

experiments:
  constraints:
    about: Pairwise constraints on action data, which stands in for the paper's.
    datasets: [actions]
    methods: [kls, lap+kls, must_link_product+kls, must_link_sum+kls, cannot_link+kls,
              svm, lap+svm, must_link_product+svm, must_link_sum+svm, cannot_link+svm]
    repeats: 5
    train: 90%
    set: {k: 10, labeled: &shares [10%, 20%, 30%, 50%]}
    sweep: {side: [10%, 50%, 100%]}
    search: axes
    tune: &constraint_grids
      gamma_a: {from: 1e-8, to: 1e8, times: 10}
      gamma_i: {from: 1e-8, to: 1e8, times: 10}
      alpha: {from: 4.5399929762e-5, to: 22026.5, times: 2.718281828459} # e^-10 to e^10
    figures:
      - {name: figures-3-to-6-kls, kind: curves, over: side, methods: &with_kls [kls, lap+kls, must_link_product+kls, must_link_sum+kls, cannot_link+kls]}
      - {name: figures-3-to-6-svm, kind: curves, over: side, methods: [svm, lap+svm, must_link_product+svm, must_link_sum+svm, cannot_link+svm]}
      - {name: figure-7, kind: curves, over: side, classes: [jumping], methods: [kls, lap+kls, must_link_product+kls, svm, lap+svm, must_link_product+svm]}
    claims:
      - &constraints_kls {text: Constraints beat lap (kls), method: &forms_kls [must_link_product+kls, must_link_sum+kls, cannot_link+kls], beats: lap+kls, over: side}
      - {text: Constraints beat lap (svm), method: &forms_svm [must_link_product+svm, must_link_sum+svm, cannot_link+svm], beats: lap+svm, over: side}
      - &more_kls {text: More constraints help more (kls), method: *forms_kls, trend: rising, over: side}
      - {text: More constraints help more (svm), method: *forms_svm, trend: rising, over: side}

  constraints-by-person:
    about: The same, tested on two people whom training never saw; and an ensemble over the sensors.
    datasets: [actions]
    methods: [kls, lap+kls, must_link_product+kls, must_link_sum+kls, cannot_link+kls, lap+ensemble+kls]
    repeats: 5
    splits: group
    train: 75%
    set: {k: 10, labeled: *shares}
    sweep: {side: [10%, 100%]}
    search: axes
    tune: *constraint_grids
    figures:
      - {kind: curves, over: side}
      - {kind: weights, over: side, values: [10%], labeled: 10%, methods: [lap+ensemble+kls]}
    claims: [*constraints_kls, *more_kls]

  scenes-over-p:
    about: The p-Laplacian over p on Scene-15, at 10% labels.
    datasets: [scene15_vgg]
    methods: [kls, lap+kls, plap+kls]
    repeats: 5
    train: 100
    set: &few {k: 10, labeled: 10%}
    sweep: {p: &exponents {from: 1, to: 3, step: 0.1}}
    tune: &gammas
      gamma_a: {from: 1e-10, to: 1e10, times: 10}
      gamma_i: {from: 1e-10, to: 1e10, times: 10}
    figures: [{name: figure-12, kind: curves, over: p}]
    claims: [{text: The best p on Scene-15 is 1, method: plap+kls, peaks_at: 1, over: p}]

  scenes:
    about: The Laplacian, the Hessian and the p-Laplacian on Scene-15.
    datasets: [scene15_vgg]
    methods: [kls, lap+kls, hessian+kls, plap+kls, plap2+kls, svm, lap+svm, hessian+svm, plap+svm, plap2+svm]
    repeats: 5
    train: 100
    set: {k: 10}
    sweep: {labeled: *shares}
    search: axes
    tune_at: 10%
    tune: &with_p {<<: *gammas, p: *exponents}
    figures:
      - {name: figure-11, kind: box, methods: [kls, lap+kls, plap2+kls, svm, lap+svm, plap2+svm]}
      - {name: figure-14, kind: box, methods: [kls, lap+kls, hessian+kls, plap+kls, svm, lap+svm, hessian+svm, plap+svm]}
      - {name: figure-15-kls, kind: curves, classes: &scenes [mountain, opencountry, tallbuilding, industrial], methods: [kls, lap+kls, hessian+kls, plap+kls]}
      - {name: figure-15-svm, kind: curves, classes: *scenes, methods: [svm, lap+svm, hessian+svm, plap+svm]}
      - {kind: class_ap, labeled: 10%, methods: [kls, lap+kls, hessian+kls, plap+kls]}
    claims:
      - {text: plap at p = 2 equals lap (kls), method: plap2+kls, alike: lap+kls, margin: 0.001}
      - {text: plap at p = 2 equals lap (svm), method: plap2+svm, alike: lap+svm, margin: 0.001}
      - {text: plap beats lap and hessian (kls), method: plap+kls, beats: [lap+kls, hessian+kls]}
      - {text: plap beats lap and hessian (svm), method: plap+svm, beats: [lap+svm, hessian+svm]}
      - {text: plap leads most at few labels (kls), method: plap+kls, beats: [lap+kls, hessian+kls], trend: falling, over: labeled}
      - {text: plap leads most at few labels (svm), method: plap+svm, beats: [lap+svm, hessian+svm], trend: falling, over: labeled}

  land-use-over-p:
    about: The graph and hypergraph p-Laplacians over p on UC-Merced, at 10% labels.
    datasets: [uc_merced_vgg]
    methods: [logistic, plap+logistic, hplap+logistic]
    repeats: 5
    train: 50
    set: *few
    sweep: {p: *exponents}
    tune: *gammas
    figures:
      - {name: figure-18, kind: curves, over: p, metric: validation}
      - {name: held-out, kind: curves, over: p}
    claims:
      - {text: The best p of plap in validation is 2.3, method: plap+logistic, peaks_at: 2.3, over: p, metric: validation}
      - {text: The best p of hplap in validation is 2.6, method: hplap+logistic, peaks_at: 2.6, over: p, metric: validation}

  land-use:
    about: Hypergraphs on UC-Merced, without and with the paper's groups of true classes.
    datasets: [uc_merced_vgg]
    methods: [logistic, lap+logistic, hypergraph+logistic, plap+logistic, hplap_tuned+logistic,
              hypergraph_grouped+logistic, hplap_grouped+logistic]
    repeats: 5
    train: 50
    set: {k: 10}
    sweep: {labeled: *shares}
    search: axes
    tune_at: 10%
    tune: *with_p
    figures:
      - {name: figure-19, kind: box}
      - {name: figure-20, kind: curves, classes: [beach, denseresidential, freeway, tenniscourt]}
    claims:
      - {text: hplap beats plap and hypergraph, method: hplap_tuned+logistic, beats: [plap+logistic, hypergraph+logistic]}
      - {text: plap and hypergraph beat lap, method: [plap+logistic, hypergraph+logistic], beats: lap+logistic}
      - {text: "With the paper's groups, hplap beats plap and lap", method: hplap_grouped+logistic, beats: [plap+logistic, lap+logistic]}
      - {text: The groups' leak of labels raises hplap, method: hplap_grouped+logistic, beats: hplap_tuned+logistic}

  ensembles:
    about: Ensembles of p-Laplacians on UC-Merced.
    datasets: [uc_merced_vgg]
    methods: [kls, lap+kls, hessian+kls, plap2.8+kls, ensemble3+kls, ensemble5+kls,
              svm, lap+svm, hessian+svm, plap2.8+svm, ensemble3+svm, ensemble5+svm]
    repeats: 5
    train: 50
    set: {k: 10}
    sweep: {labeled: *shares}
    tune_at: 10%
    tune: *gammas
    figures:
      - {name: figure-21, kind: box, methods: [kls, lap+kls, hessian+kls, plap2.8+kls, ensemble3+kls, ensemble5+kls]}
      - {name: figure-22, kind: box, methods: [svm, lap+svm, hessian+svm, plap2.8+svm, ensemble3+svm, ensemble5+svm]}
      - {kind: weights, labeled: 10%, methods: [ensemble3+kls, ensemble5+kls, ensemble3+svm, ensemble5+svm]}
    claims:
      - {text: The ensembles beat all (kls), method: [ensemble3+kls, ensemble5+kls], beats: [lap+kls, hessian+kls, plap2.8+kls]}
      - {text: The ensembles beat all (svm), method: [ensemble3+svm, ensemble5+svm], beats: [lap+svm, hessian+svm, plap2.8+svm]}

  descent:
    about: What the p-Laplacian's descent does to its objective, and to the classifier.
    datasets: [uc_merced_vgg]
    methods: [kls, lap+kls, plap1.1+kls, plap2.8+kls]
    repeats: 5
    train: 50
    set: *few
    sweep: {steps: [0, 1, 3, 10, 20]}
    tune: *gammas
    figures:
      - {name: map, kind: curves, over: steps}
      - {name: objective, kind: curves, over: steps, metric: trace, methods: [plap1.1+kls, plap2.8+kls]}
