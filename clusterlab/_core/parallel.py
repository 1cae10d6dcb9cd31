"""The one seeded parallel loop, with its progress bar."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .checks import as_count

WORTH_PROCESSES = 2  # seconds of work left; starting worker processes costs about one
MAX_WORKERS = 8  # by default, since each worker holds its own copy of scikit-learn
_inside_task = ContextVar("inside_task", default=False)
_thread_pools = cache(ThreadpoolController)  # finding the BLAS and OpenMP libraries is slow


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that raised."""

    reason: str


def seeds(random_state: int | None, n: int) -> list[int]:
    """Distinct seeds, drawn before any work is shared out so that ``n_jobs`` cannot matter."""
    return np.random.default_rng(random_state).choice(2**31 - 1, n, replace=False).tolist()


def as_seed(random_state: int | None) -> int:
    """The user's seed or a fresh one, for results that record it so that they can be repeated."""
    return seeds(None, 1)[0] if random_state is None else as_count(random_state, "random_state", least=0)


def attempt(task: Callable[..., Any], *args: Any) -> Any:
    """``task(*args)``, or a Failure: one bad fit must not cost the others."""
    try:
        return task(*args)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def survivors(results: Sequence[Any], what: str) -> tuple[list[Any], dict[int, str]]:
    """Split results into successes and the reasons for failures; at least half must succeed."""
    failures = {i: result.reason for i, result in enumerate(results) if isinstance(result, Failure)}
    if len(failures) > len(results) / 2:
        first = next(iter(failures.values()))
        raise ValueError(f"{len(failures)} of {len(results)} {what} failed, too many to go on: {first}")
    return [result for result in results if not isinstance(result, Failure)], failures


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS and OpenMP to one thread: no oversubscription, and sums in the same order everywhere."""
    with _thread_pools().limit(limits=1):
        yield


def _alone(task: Callable[[Any], Any], item: Any) -> Any:
    token = _inside_task.set(True)
    try:
        with one_thread():
            return task(item)
    finally:
        _inside_task.reset(token)


def _share_out(task: Callable[[Any], Any], items: Sequence[Any], n_jobs: int | None, threads: bool) -> Any:
    backend, configured = joblib.parallel.get_active_backend()
    if not threads and not isinstance(backend, joblib.parallel.LokyBackend):
        configured = configured or -1  # the user chose a backend, such as Dask
    n_jobs = configured if n_jobs is None else n_jobs
    done, start = 0, time.perf_counter()
    while n_jobs is None and not threads and done < len(items):
        yield task(items[done])
        done, elapsed = done + 1, time.perf_counter() - start
        if elapsed > 0.1 and elapsed / done * (len(items) - done) > WORTH_PROCESSES:
            break
    if len(items) - done < 2:
        yield from map(task, items[done:])
        return
    n_jobs = min(joblib.cpu_count(), MAX_WORKERS) if n_jobs is None else n_jobs
    return_as = "generator" if threads or backend.supports_return_generator else "list"
    pool = joblib.Parallel(n_jobs, backend="threading" if threads else None, return_as=return_as)
    yield from pool(map(joblib.delayed(task), items[done:]))


def run_all(
    task: Callable[[Any], Any], items: Sequence[Any], label: str, n_jobs: int | None, threads: bool = False
) -> Iterator[Any]:
    """Yield ``task(item)`` for each item, in order.

    With ``n_jobs=None`` the loop starts here and moves to worker processes only if it proves long.
    ``threads`` is for tasks that spend their time inside NumPy. A loop inside a task runs serially.
    """
    if _inside_task.get():
        yield from map(task, items)
        return
    with one_thread():
        results = _share_out(partial(_alone, task), items, n_jobs, threads)
        yield from tqdm(results, desc=label, total=len(items), delay=2, leave=False)
