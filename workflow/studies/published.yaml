# Published error rates, and a leaderboard with the peers. Run it from the checkout's root; it needs
# the `book` and `peers` extras. docs/published.md reads the results.
plugins: [workflow/plugins/peers.py, workflow/plugins/global_ll.py]

datasets:
  usps_400: {base: usps, per_class: 400}

methods:
  # Wu and Schölkopf's grids, without k = n - 1. Their methods never abstain.
  lap_mutual: {base: lap, mutual: true, fill_unreached: true, tune: &heat {k: &ks [5, 10, 20, 50], t_scale: {from: 0.015625, to: 64, times: 4}, label_weight: [0.1, 1, 10, 100]}}
  nlap_mutual: {base: nlap, mutual: true, fill_unreached: true, tune: *heat}
  ll_mutual: {base: ll, mutual: true, fill_unreached: true, label_weight: 10, tune: {k: *ks, mu: &ridges [0.1, 1, 10]}}
  # To show what the gaps come from: wide neighborhoods, a ridge that follows the data's scale, and
  # neighbors by either end.
  lap_wide: {base: lap_mutual, tune: {k: [50, 399]}}
  ll_all: {base: global_ll, label_weight: 10, tune: {mu: *ridges}}
  ll_scaled: {base: ll, mutual: true, fill_unreached: true, label_weight: 10, tune: {k: *ks, mu_scale: [0.01, 0.1, 1]}}
  ll_either: {base: ll, label_weight: 10, tune: {k: *ks, mu: *ridges}}
  laplacian_rls:
    base: nlap+kls
    tune:
      k: [5, 50]
      power: [1, 2, 5]
      gamma_scale: [0.1, 1]
      gamma_a: [1e-6, 1e-4, 1e-2]
      gamma_i: [0, 1, 1e2, 1e4, 1e6]

  # On the leaderboard, what is too dear to tune on every split runs at its defaults.
  plap: {base: plap, k: 10}
  hplap: {base: hplap, k: 10}
  hessian: {base: hessian, tune: {k: [10, 20, 40]}}
  graph_tsvm: {base: graph_tsvm, k: null, C_scale: 10}
  lap+kls: {base: lap+kls, k: 10}
  lap+svm: {base: lap+svm, k: 10}
  lap+logistic: {base: lap+logistic, k: 10}
  lpp_knn: {base: lpp_knn, k: 5}
  lda_knn: {base: lda_knn, n_components: null}
  ensemble: {base: lap+ensemble, k: 10, members: {k: [5, 10, 20]}}
  wnll: {base: wnll, k: 10}
  poisson_mbo: {base: poisson_mbo, k: 10}
  smooth_logistic: {base: smooth_logistic, k: 10}
  gl_wnll: {base: gl_wnll, k: 10}
  gl_poisson_weighted: {base: gl_poisson_weighted, k: 10}
  gl_properly_weighted: {base: gl_properly_weighted, k: 10}
  gl_poisson_mbo: {base: gl_poisson_mbo, k: 10}
  gl_volume_mbo: {base: gl_volume_mbo, k: 10}
  gl_multiclass_mbo: {base: gl_multiclass_mbo, k: 10}
  gl_dynamic: {base: gl_dynamic, k: 10}
  gl_centered_kernel: {base: gl_centered_kernel, k: 10}
  gl_sparse: {base: gl_sparse, k: 10}
  gl_nearest: {base: gl_nearest, k: 10}
  gl_amle: {base: gl_amle, k: 10}
  gl_peikonal: {base: gl_peikonal, k: 10}
  gl_plaplace: {base: gl_plaplace, k: 10}

experiments:
  book:
    about: The book's benchmarks on their official splits, beside published error rates at 100 labels.
    datasets:
      book_g241c: &gaps {methods: [knn, lap_mutual, nlap_mutual, ll_mutual, ll_either, laplacian_rls, lap_wide, ll_all]}
      book_g241d: *gaps
      book_bci: *gaps
      book_digit1:
      book_usps:
      book_coil: {methods: [knn, lap_mutual, nlap_mutual, ll_mutual, ll_either, laplacian_rls, ll_scaled]}
      book_text:
    methods: [knn, lap_mutual, nlap_mutual, ll_mutual, ll_either, laplacian_rls]
    splits: official
    set: {labeled: 100}
    sweep: {labeled: [10, 100]}
    figures: [{kind: box, labeled: 100}]
    published:
      knn: {book_g241c: 40.28, book_g241d: 37.49, book_digit1: 6.12, book_usps: 7.64, book_coil: 23.27, book_bci: 44.83, book_text: 30.77}
      # Wu and Schölkopf 2007, table 1
      lap_mutual: &lap {book_g241c: 39.00, book_g241d: 36.12, book_digit1: 3.02, book_usps: 7.09, book_coil: 11.11, book_bci: 47.60, book_text: 29.29}
      nlap_mutual: {book_g241c: 45.00, book_g241d: 43.31, book_digit1: 2.91, book_usps: 4.60, book_coil: 10.71, book_bci: 47.22, book_text: 23.55}
      ll_mutual: &ll {book_g241c: 21.36, book_g241d: 22.51, book_digit1: 2.63, book_usps: 3.67, book_coil: 12.04, book_bci: 31.15, book_text: 24.23}
      lap_wide: *lap
      ll_either: *ll
      ll_all: *ll
      ll_scaled: *ll
      # The book, as quoted by Zhou and Belkin 2011
      laplacian_rls: {book_g241c: 24.36, book_g241d: 26.46, book_digit1: 2.92, book_usps: 4.68, book_bci: 31.36, book_text: 23.57}

  leaderboard-book:
    about: Every method and the peers on the book's official splits, tuned on labeled points only.
    datasets: [book_g241c, book_g241d, book_digit1, book_usps, book_coil, book_bci, book_text]
    methods: &everyone [auto, lap, nlap, ll, tcpa, hessian, hypergraph, plap, hplap, ensemble,
                        poisson, poisson_mbo, spreading, wnll, smooth_logistic,
                        kls, svm, logistic, lap+kls, lap+svm, lap+logistic,
                        knn, pca_knn, lda_knn, lpp_knn, graph_tsvm,
                        gl_laplace, gl_poisson, gl_randomwalk, sk_propagation, sk_spreading,
                        gl_wnll, gl_poisson_weighted, gl_properly_weighted, gl_poisson_mbo, gl_volume_mbo,
                        gl_multiclass_mbo, gl_dynamic, gl_centered_kernel, gl_sparse, gl_nearest, gl_amle,
                        gl_peikonal, gl_plaplace]
    splits: official
    # These are the weights of GraphLearning's own symmetric Gaussian kernel.
    set: &graph {self_tuned: true, t_scale: 0.25}
    sweep: {labeled: [10, 100]}
    tune: &grids
      k: [5, 10, 20]
      mu_scale: [0.1, 1]
      alpha: [0.2, 0.95]
      gamma_a: [1e-6, 1e-4, 1e-2]
      n_components: [10, 30, 100]
    figures:
      - {name: ranks-10, kind: ranks, labeled: 10}
      - {name: ranks-100, kind: ranks, labeled: 100}
    claims: &claims
      - {text: auto beats the five tuned peers on every dataset, method: auto, beats: [gl_laplace, gl_poisson, gl_randomwalk, sk_propagation, sk_spreading]}

  leaderboard-images:
    about: Every method and the peers on the image sets, tuned on labeled points only.
    datasets: [coil20, orl, yale_b, pie, usps_400]
    methods: *everyone
    repeats: 5
    set: *graph
    sweep: {labeled: [3, 8]}
    tune: *grids
    figures: [{name: ranks, kind: ranks}]
    claims: *claims
