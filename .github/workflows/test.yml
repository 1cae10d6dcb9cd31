name: Test

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 1 * *" # monthly, to notice a library release that breaks a lesson
  workflow_dispatch:

permissions:
  contents: read

jobs:
  uv:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Take the newest libraries
        if: github.event_name == 'schedule'
        run: python -m pip install -q uv && python -m uv lock --upgrade
      - run: bash .ci/run

  conda:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
      - run: pytest
        shell: bash -el {0}
