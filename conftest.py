"""Settings for the whole test run, which the notebooks' kernels inherit."""

import os

os.environ["TQDM_DISABLE"] = "1"  # a progress bar appears or not with the machine's speed
