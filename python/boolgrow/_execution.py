"""Runs native functions on a dataset: in this process, or in shards on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from ._dataset import Dataset
from ._messages import OptionError
from ._options import Options
from ._table import File

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")

# Several shards per thread balance the load, and limit the work that a failed worker loses.
_SHARDS_PER_THREAD = 4
# Leaves pending shards for workers that join the cluster late.
_MIN_SHARD_COUNT = 16


class LocalExecutor:
    """Calls functions on a dataset's table in this process."""

    def __init__(self, dataset: Dataset) -> None:
        self.table = dataset.data._read(dataset.options) if isinstance(dataset.data, File) else dataset.data

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(table, *arguments)`."""
        return function(self.table, *arguments)

    def map_shards(
        self, function: Callable[..., str], *arguments: object, max_shard_count: int | None = None
    ) -> str:
        """`function(table, *arguments, shard)` for up to `max_shard_count` shards, as a JSON array."""
        return f"[{self.call(function, *arguments, '1/1')}]"


class DaskExecutor:
    """Calls them on a cluster. Dask sends each worker the table once, and reruns a failed worker's tasks."""

    def __init__(self, dataset: Dataset, client: "Client") -> None:
        self.client = client
        self.futures: list[Any] = []
        if isinstance(dataset.data, File):
            self.table = self._submit(dataset.data._read, dataset.options)
            return
        # Scattered data is lost with its workers, whereas the scheduler can run a task again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.table = self._submit(pickle.loads, pickle.dumps(dataset.data))

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        result: T = self._submit(function, self.table, *arguments).result()
        return result

    def map_shards(
        self, function: Callable[..., str], *arguments: object, max_shard_count: int | None = None
    ) -> str:
        shard_count = max(_MIN_SHARD_COUNT, _SHARDS_PER_THREAD * sum(self.client.nthreads().values()))
        shard_count = (
            min(shard_count, max_shard_count)
            if isinstance(max_shard_count, int) and max_shard_count > 0
            else shard_count
        )
        parts = [
            self._submit(function, self.table, *arguments, f"{index}/{shard_count}")
            for index in range(1, shard_count + 1)
        ]
        return f"[{','.join(self.client.gather(parts))}]"

    def _submit(self, function: Callable[..., object], *arguments: object) -> Any:
        self.futures.append(self.client.submit(function, *arguments, pure=False))
        return self.futures[-1]


@contextmanager
def create_executor(dataset: Dataset, client: "Client | None") -> Iterator[LocalExecutor | DaskExecutor]:
    """The executor for `dataset`. Exiting the context, also by an exception, cancels its cluster tasks."""
    if client is None:
        yield LocalExecutor(dataset)
        return
    if not hasattr(client, "nthreads"):
        raise OptionError(f"`client` must be a dask.distributed.Client, not a {type(client).__name__}")
    executor = DaskExecutor(dataset, client)
    try:
        yield executor
    finally:
        client.cancel(executor.futures)


def get_shard_options(options: Options, client: "Client | None") -> Options:
    """A worker runs one shard per thread, so a shard uses one thread unless `n_jobs` is set."""
    return options if client is None else {"threads": 1} | options
