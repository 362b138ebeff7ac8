# The experiments of "Transductive classification via patch alignment". docs/patch-alignment.md
# gives the verdicts and each departure from the paper.
datasets:
  usps_400: {base: usps, per_class: 400}
  usps_test: {base: usps, exclude: [train]}
  coil20_255: {base: coil20, scale: 255}
  orl_255: {base: orl, scale: 255}
  yale_b_255: {base: yale_b, scale: 255}
  pie_255: {base: pie, scale: 255}
  usps_255: {base: usps_400, scale: 255}

methods:
  # The paper reports each projection at its best dimension on the test points.
  pca_knn:
    base: pca_knn
    select: oracle
    tune: &dimensions {n_components: [1, 2, 5, 10, 15, 20, 30, 50, 100, 200, 400]}
  lda_knn: {base: lda_knn, select: oracle, tune: *dimensions}
  lpp_knn: {base: lpp_knn, k: 5, t: 1000, select: oracle, tune: *dimensions}
  graph_tsvm: {base: graph_tsvm, k: null, C_scale: 10}
  tsvm_default_c: {base: graph_tsvm, C_scale: 1}
  tsvm_tuned_c: {base: graph_tsvm, tune: {C_scale: [1, 10, 30]}}

names:
  lap: Lap
  nlap: NLap
  ll: LL
  tcpa: TCPA
  pca_knn: PCA + 1-NN
  lda_knn: LDA + 1-NN
  lpp_knn: LPP + 1-NN
  graph_tsvm: Graph TSVM
  tsvm_default_c: 'Graph TSVM, default $C$'
  tsvm_tuned_c: 'Graph TSVM, tuned $C$'
  circles: Circles
  coil20: COIL-20
  psb: Shapes
  orl: ORL
  yale_b: Yale-B
  pie: PIE
  usps_400: USPS
  usps_test: USPS test set
  coil20_255: COIL-20
  orl_255: ORL
  yale_b_255: Yale-B
  pie_255: PIE
  usps_255: USPS
  k: $k$
  t/mu: '$t$ or $\mu$'

experiments:
  circles:
    about: The paper's toy data.
    datasets: [circles]
    methods: &all [lap, nlap, ll, tcpa, pca_knn, lda_knn, lpp_knn, graph_tsvm]
    repeats: 20
    set: {k: 5, t/mu: 1000, labeled: 91}
    sweep:
      k: [1, 2, 3, 4, 5, 7, 10, 15, 20, 25]
      t/mu: &widths {from: 1e-3, to: 1e3, times: 10}
      labeled: [1, 31, 61, 91, 121, 151, 181]
    figures:
      - {name: figure-2, kind: points, over: k, values: [1, 3, 5, 10, 15, 25], methods: &graph [tcpa, ll, lap, nlap]}
      - {name: figure-4, kind: points, over: t/mu, methods: *graph}
      - {name: figure-6, kind: points, over: labeled, methods: *graph}
      - {kind: curves, methods: *graph}
    claims:
      - {text: All four are sensitive to k up to 5, method: *graph, steady: false, over: k, within: [1, 5]}
      - {text: All four are steady from k = 5 on, method: *graph, steady: true, over: k, within: [5, 25]}
      - {text: Lap and NLap fail (below 90%) at t of 0.01 or less, method: [lap, nlap], below: 0.9, over: t/mu, within: [0.001, 0.01]}
      - {text: TCPA and LL are steady over mu, method: [tcpa, ll], steady: true, over: t/mu}
      - {text: All four fail (below 90%) at one label per class, method: *graph, below: 0.9, over: labeled, within: [1, 1]}
      - {text: LL is poor (below 90%) until 181 labels per class, method: ll, below: 0.9, over: labeled, within: [31, 151]}

  real-data:
    about: The paper's six real datasets, with pixels in [0, 1].
    datasets:
      coil20: &coil20 {set: {labeled: 36}, sweep: {k: {from: 1, to: 33, step: 4}, labeled: {from: 4, to: 36, step: 8}}}
      psb: {set: {labeled: 20}, sweep: {k: {from: 1, to: 19, step: 2}, labeled: [2, 6, 10, 15, 20]}}
      orl: &orl {set: {labeled: 10}, sweep: {k: {from: 1, to: 10, step: 1}, labeled: {from: 2, to: 10, step: 2}}}
      yale_b: &yale_b {set: {labeled: 40}, sweep: {k: {from: 1, to: 37, step: 4}, labeled: {from: 4, to: 40, step: 9}}}
      pie: &pie {set: {labeled: 80}, sweep: {k: {from: 1, to: 37, step: 4}, labeled: {from: 8, to: 80, step: 18}}}
      usps_400: &usps {set: {labeled: 20}, sweep: {k: {from: 1, to: 19, step: 2}, labeled: [2, 6, 10, 15, 20]}}
    methods: *all
    repeats: 20
    set: {k: 5, t/mu: 1000}
    sweep: {t/mu: *widths}
    figures:
      - {name: figure-1, kind: samples, datasets: &six [coil20, psb, orl, yale_b, pie, usps_400]}
      - {name: figure-3, kind: curves, over: k, datasets: *six, methods: *graph}
      - {name: figure-5, kind: curves, over: t/mu, datasets: *six, methods: *graph}
      - {name: figure-7, kind: curves, over: labeled, datasets: *six}
      - {kind: ranks, over: labeled}
      - {kind: confusion, datasets: [usps_400], methods: *graph}
    claims:
      - {text: "TCPA is best over k on the shapes, ORL, Yale-B and PIE", method: tcpa, beats: &rivals [lap, nlap, ll], over: k, datasets: [psb, orl, yale_b, pie]}
      - {text: TCPA is best on USPS for k up to 7, method: tcpa, beats: *rivals, over: k, within: [1, 7], datasets: [usps_400]}
      - {text: All four are alike (within 2 points) over k on COIL-20, method: tcpa, alike: *rivals, margin: 0.02, over: k, datasets: [coil20]}
      - &steadier {text: TCPA and LL are steadier over mu than Lap and NLap over t, method: [tcpa, ll], steadier_than: [lap, nlap], over: t/mu}
      - &beats_ll {text: TCPA beats LL over mu, method: tcpa, beats: ll, over: t/mu}
      - text: TCPA is best over l on COIL-20, the shapes, ORL and PIE
        method: tcpa
        beats: [lap, nlap, ll, pca_knn, lda_knn, lpp_knn, graph_tsvm]
        over: labeled
        datasets: [coil20, psb, orl, pie]
      - {text: The projections are below the transductive methods, method: *graph, beats: &projections [pca_knn, lda_knn, lpp_knn], over: labeled}
      - {text: The graph TSVM is high (above the projections) on COIL-20 and USPS, method: graph_tsvm, beats: *projections, over: labeled, datasets: [coil20, usps_400]}
      - {text: "The graph TSVM is like the projections (within 5 points) on the shapes, ORL and PIE", method: graph_tsvm, alike: *projections, margin: 0.05, over: labeled, datasets: [psb, orl, pie]}
      - {text: The graph TSVM is worst on Yale-B, method: [lap, nlap, ll, tcpa, pca_knn, lda_knn, lpp_knn], beats: graph_tsvm, over: labeled, datasets: [yale_b]}

  gray-levels:
    about: The five image sets with pixels in [0, 255], since the paper does not give its scale.
    datasets: {coil20_255: *coil20, orl_255: *orl, yale_b_255: *yale_b, pie_255: *pie, usps_255: *usps}
    methods: *graph
    repeats: 20
    set: {k: 5, t/mu: 1000}
    sweep: {t/mu: *widths}
    figures:
      - {name: figure-3, kind: curves, over: k}
      - {name: figure-5, kind: curves, over: t/mu}
      - {name: figure-7, kind: curves, over: labeled}
    claims:
      - {text: "TCPA is best over k on ORL, Yale-B and PIE", method: tcpa, beats: *rivals, over: k, datasets: [orl_255, yale_b_255, pie_255]}
      - {text: TCPA is best on USPS for k up to 7, method: tcpa, beats: *rivals, over: k, within: [1, 7], datasets: [usps_255]}
      - {text: All four are alike (within 2 points) over k on COIL-20, method: tcpa, alike: *rivals, margin: 0.02, over: k, datasets: [coil20_255]}
      - *steadier
      - *beats_ll
      - {text: "TCPA is the best of the four over l on COIL-20, ORL and PIE", method: tcpa, beats: *rivals, over: labeled, datasets: [coil20_255, orl_255, pie_255]}

  low-density:
    about: The graph TSVM beside Chapelle and Zien's own figures, at their best rho.
    datasets:
      coil20: {set: {labeled: 2, rho: .inf}}
      usps_test: {set: {labeled: 5, rho: 4}}
    methods: [graph_tsvm, tsvm_default_c, tsvm_tuned_c]
    repeats: 10
    published:
      graph_tsvm: &chapelle {coil20: 4.86, usps_test: 15.79}
      tsvm_default_c: *chapelle
      tsvm_tuned_c: *chapelle
