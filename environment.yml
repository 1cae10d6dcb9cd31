name: clusterlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  # The package
  - jinja2>=3.1
  - joblib>=1.4
  - markupsafe>=2.1
  - matplotlib-base>=3.9
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn>=0.13.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # The course
  - ipython>=7.34
  - ipywidgets>=7.7.1
  - jupyterlab>=4.2
  - matplotlib-inline>=0.1.6
  # The tests
  - distributed>=2025.1
  - nbclient>=0.10
  - nbconvert>=7.16
  - nbformat>=5.10
  - nbval>=0.11
  - polars>=1.20
  - pyarrow>=18
  - pytest>=8
  - pytest-xdist>=3.6
  - pyyaml>=6
  # This checkout
  - pip
  - pip:
      - -e .
