name: Test the newest libraries

# To notice a release that breaks a lesson. This has a file of its own because GitHub disables a workflow
# that has a schedule after 60 days without activity, and the tests on each push must not go with it.
on:
  schedule:
    - cron: "17 5 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install -q uv && python -m uv lock --upgrade
      - run: bash .ci/run
