name: clusterlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  # The package
  - jinja2>=3.1
  - joblib>=1.4
  - matplotlib-base>=3.9
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.6
  - scipy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # The course
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - seaborn>=0.13
  # The tests
  - distributed>=2025.1
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist>=3.6
  - pyyaml>=6
  # This checkout
  - pip
  - pip:
      - -e .
