# What CNN features run in under `snakemake --sdm conda`.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - annotated-types
  - h5py>=3.11
  - numpy>=2.1
  - pillow>=10
  - pooch>=1.8
  - python-calamine
  - python-duckdb>=1.3
  - scipy>=1.17
  - timm>=1.0.16
  - tqdm
