# What CNN features run in under `snakemake --sdm conda`.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - annotated-types>=0.6
  - h5py>=3.11
  - numpy>=2.1
  - pillow>=11.2.1
  - platformdirs>=4
  - pooch>=1.8
  - python-calamine>=0.3
  - python-duckdb>=1.4.4
  - scipy>=1.17
  - timm>=1.0.16
  - tqdm>=4.66
