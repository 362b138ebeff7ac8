# The Scene-67 experiments of "Recent Advances of Manifold Regularization". This study has not been
# run: only the reader is tested, on a sample. The graph has 5,360 points, so expect many CPU hours.
metrics: [map, map11, accuracy, ap]

datasets:
  indoor67_vgg: {base: indoor67, features: vgg16.tv_in1k, scale: unit}

methods:
  plap2+kls: {base: plap+kls, p: 2}
  plap2+svm: {base: plap+svm, p: 2}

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
  indoor67_vgg: Scene-67
  p: $p$

experiments:
  indoor-over-p:
    datasets: [indoor67_vgg]
    methods: [kls, lap+kls, plap+kls]
    repeats: 5
    train: 80
    set: {k: 10, labeled: 10%, exact: true}
    sweep: {p: &exponents {from: 1, to: 3, step: 0.1}}
    tune: &gammas
      gamma_a: {from: 1e-10, to: 1e10, times: 10}
      gamma_i: {from: 1e-10, to: 1e10, times: 10}
    figures: [{name: figure-12, kind: curves, over: p}]
    claims: [{text: The best p on Scene-67 is 1.1, method: plap+kls, peaks_at: 1.1, over: p}]

  indoor:
    datasets: [indoor67_vgg]
    methods: [kls, lap+kls, hessian+kls, plap+kls, plap2+kls, svm, lap+svm, hessian+svm, plap+svm, plap2+svm]
    repeats: 5
    train: 80
    set: {k: 10, exact: true}
    sweep: {labeled: [10%, 20%, 30%, 50%]}
    search: axes
    tune_at: 10%
    tune: {<<: *gammas, p: *exponents}
    figures:
      - {name: figure-11, kind: box, methods: [kls, lap+kls, plap2+kls, svm, lap+svm, plap2+svm]}
      - {name: figure-13, kind: box, methods: [kls, lap+kls, hessian+kls, plap+kls, svm, lap+svm, hessian+svm, plap+svm]}
    claims:
      - {text: plap at p = 2 equals lap, method: plap2+kls, alike: lap+kls, margin: 0.001}
      - {text: plap beats lap and hessian (kls), method: plap+kls, beats: [lap+kls, hessian+kls]}
      - {text: plap beats lap and hessian (svm), method: plap+svm, beats: [lap+svm, hessian+svm]}
