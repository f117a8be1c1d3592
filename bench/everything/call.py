"""Makes one call of the Python package on a data frame, and prints its best time. `run.py` runs it."""

import json
import sys
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import boolgrow as bg


def create_job(path: Path, model_path: str, task: str, options: dict[str, Any]) -> Callable[[], object]:
    if task == "simulate":
        return lambda: bg.simulate(**options)
    if task == "inspect":
        return lambda: bg.read(path).describe()
    data = pd.read_pickle(path.with_suffix(".pickle"))
    if model_path != "-":
        model: Any = bg.load(model_path)
        model_calls = {"predict": lambda: model.predict(data), "report": lambda: model.report(data)}
        return model_calls.get(task, lambda: str(model))

    y, weights = options.pop("target"), options.pop("weights", None)
    options |= {"covariates": options.pop("adjust")} if "adjust" in options else {}
    analyses: dict[str, Any] = {"cv": bg.cross_validate, "test": bg.permutation_test, "scan": bg.scan}
    if task in analyses:
        return lambda: analyses[task](data, y, **options)
    estimator: Any = bg.LogicClassifier if y in ("case", "picked", "group") else bg.LogicRegressor
    if task == "poly":
        estimator = bg.GMDHRegressor
    elif "time" in options:
        estimator, y = bg.LogicSurvival, (options.pop("time"), y)
    return lambda: estimator(**options).fit(data, y, weights)


def main() -> None:
    path, model_path, task, options, task_options = sys.argv[1:]
    warnings.simplefilter("ignore", bg.Notice)
    job = create_job(Path(path), model_path, task, json.loads(options) | json.loads(task_options))
    times: list[float] = []
    while len(times) < 20 and sum(times) < 1:
        times.append(timeit.timeit(job, number=1))
    print(min(times))


if __name__ == "__main__":
    main()
