"""The one parallel loop, with its progress bar."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import joblib
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

WORTH_PROCESSES = 2  # seconds of work left; starting worker processes costs about one
WARM_UP = 0.1  # seconds; a shorter run says little about the time that a task takes
MAX_WORKERS = 8  # by default, since each worker holds its own copy of scikit-learn
_inside_task = ContextVar("inside_task", default=False)
_thread_pools = cache(ThreadpoolController)  # finding the BLAS and OpenMP libraries is slow


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that raised."""

    reason: str


def attempt(task: Callable[..., Any], *args: Any) -> Any:
    """``task(*args)``, or a Failure: one bad fit must not cost the others."""
    try:
        return task(*args)
    except MemoryError:
        raise  # it says nothing about the fit, and its rivals would win by default
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def survivors(results: Sequence[Any], what: str) -> tuple[list[Any], dict[int, str]]:
    """Split results into successes and the reasons for failures; at least half must succeed."""
    failures = {i: result.reason for i, result in enumerate(results) if isinstance(result, Failure)}
    if len(failures) > len(results) / 2:
        first = next(iter(failures.values()))
        raise ValueError(f"{len(failures)} of {len(results)} {what} failed, too many to go on: {first}")
    return [result for result in results if not isinstance(result, Failure)], failures


def failure_note(failures: dict[int, str]) -> str:
    """The end of a printed result, if any of its tasks failed."""
    return f"; {len(failures)} more failed, see .failures" if failures else ""


def one_thread() -> AbstractContextManager:
    """Keep BLAS and OpenMP to one thread: no oversubscription, and sums in the same order everywhere."""
    return _thread_pools().limit(limits=1)


def _alone(task: Callable[[Any], Any], item: Any) -> Any:
    token = _inside_task.set(True)
    try:
        with one_thread():
            return task(item)
    finally:
        _inside_task.reset(token)


def _in_threads(task: Callable[[Any], Any], items: Sequence[Any], n_jobs: int) -> Iterator[Any]:
    pool = joblib.Parallel(min(n_jobs, joblib.cpu_count()), backend="threading", return_as="generator")
    return pool(map(joblib.delayed(task), items))


def _in_workers(task: Callable[[Any], Any], items: Sequence[Any], n_jobs: int) -> Iterator[Any]:
    """scikit-learn's Parallel is joblib's, with the user's ``set_config`` passed on to the workers."""
    try:
        pool = Parallel(n_jobs, return_as="generator")
    except ValueError:  # the multiprocessing backend can neither stream results nor pickle a local function
        pool = Parallel(n_jobs)
        task = partial(joblib.wrap_non_picklable_objects(task))
    return pool(map(delayed(task), items))


def _share_out(task: Callable[[Any], Any], items: Sequence[Any], n_jobs: int | None, threads: bool) -> Any:
    configured = joblib.effective_n_jobs(None)  # above 1 only inside the user's joblib.parallel_config
    if n_jobs is None and configured > 1:
        n_jobs = configured
    done = 0
    start = time.perf_counter()
    while n_jobs is None and not threads and done < len(items):
        yield task(items[done])
        done += 1
        elapsed = time.perf_counter() - start
        if elapsed > WARM_UP and elapsed / done * (len(items) - done) > WORTH_PROCESSES:
            break
    if n_jobs is None:
        n_jobs = min(joblib.cpu_count(), MAX_WORKERS)
    if n_jobs == 1 or len(items) - done < 2:
        yield from map(task, items[done:])
    else:
        yield from (_in_threads if threads else _in_workers)(task, items[done:], n_jobs)


class _NotebookLine:
    """Where tqdm writes in a notebook: an output that empties at the end, where stderr would stay red."""

    output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        self.output = self.output or display({}, raw=True, display_id=True)
        self.output.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)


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
        line = _NotebookLine() if type(sys.stderr).__module__.startswith("ipykernel") else None
        yield from tqdm(results, desc=label, total=len(items), delay=2, leave=False, file=line)
