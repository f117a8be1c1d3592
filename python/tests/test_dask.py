"""A real cluster of two worker processes on loopback gives exactly the local results."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import boolgrow as bg


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=tmp_path_factory.mktemp("dask"),
    )
    with cluster, Client(cluster) as client:
        yield client


def assert_results_equal(distributed: pd.DataFrame, local: pd.DataFrame) -> None:
    pd.testing.assert_frame_equal(distributed, local, check_exact=True)
    assert distributed.attrs == local.attrs


def test_permutations_and_bags_match_local_results(
    client: Client, predictors: pd.DataFrame, clinic: pd.DataFrame
) -> None:
    options: dict[str, Any] = {"permutations": 21, "conditional": True, "covariates": "age", "max_leaves": 3}
    distributed = bg.permutation_test(predictors, clinic.group, client=client, **options)
    assert_results_equal(distributed, bg.permutation_test(predictors, clinic.group, **options))
    assert len(distributed) > 1
    for model, y in [
        (bg.LogicClassifier(bags=18), clinic.group),
        (bg.LogicSurvival(bags=3), clinic[["days", "died"]]),
    ]:
        assert model.fit(predictors, y, client=client).model_ == model.fit(predictors, y).model_


def test_a_path_is_read_on_a_worker(
    client: Client, plink: tuple[Path, pd.DataFrame], monkeypatch: pytest.MonkeyPatch
) -> None:
    hits, model = bg.scan(plink[0]), bg.LogicClassifier(bags=4).fit(plink[0])
    monkeypatch.setattr("boolgrow._native.read", None)
    assert_results_equal(bg.scan(plink[0], client=client), hits)
    assert bg.LogicClassifier(bags=4).fit(plink[0], client=client).model_ == model.model_


def test_the_table_reaches_each_worker_once(client: Client) -> None:
    def count_worker_tasks(dask_worker: Any) -> tuple[int, int]:
        """The number of tables that a worker has unpickled or fetched, and of shards that it has run."""
        keys = [str(entry[0]) for entry in dask_worker.state.log if entry[1] == "put-in-memory"]
        return sum("loads" in key for key in keys), sum("scan_shard" in key for key in keys)

    client.run(lambda dask_worker: dask_worker.state.log.clear())
    bg.scan(bg.simulate(rows=8000, columns=3000, packed=True), "y", client=client)
    tables, shards = zip(*client.run(count_worker_tasks).values(), strict=True)
    assert tables == (1, 1)
    assert min(shards) > 1


def test_worker_error_keeps_its_type(client: Client) -> None:
    with pytest.raises(bg.OptionError, match="`order` must be 2 or 3"):
        bg.scan(bg.simulate(), "y", order=4, client=client)


def test_scan_recovers_from_worker_failure(client: Client, tmp_path: Path) -> None:
    exit_marker = tmp_path / "exited"

    class WorkerKiller(WorkerPlugin):
        """Terminates the first worker that starts a third shard, while it holds the results of two."""

        started_shard_count = 0

        def transition(self, key: object, start: str, finish: str, **_: object) -> None:
            self.started_shard_count += finish == "executing" and "scan_shard" in str(key)
            if self.started_shard_count == 3:
                try:
                    exit_marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    data = bg.simulate("x1 >= 1 & x2 >= 1", genotypes=True, flip=0.2, rows=2000, columns=1500, packed=True)
    client.register_plugin(WorkerKiller())
    assert_results_equal(bg.scan(data, "y", client=client), bg.scan(data, "y"))
    assert exit_marker.exists()
