"""Times the Python package: `fit` beside the command, and `predict` beside scikit-learn's decision tree.

    cargo build --release && pip install . && python bench/python_speed.py

The command is timed as a whole process on a CSV file in the page cache, and Python around its one call.
Each time is the best of several runs, in milliseconds. The exit status is 1 if Python is ever slower.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import boolgrow as bg

RULE = "(x1 | x2) & !x3 & x4"
SHAPES = [(250, 50), (2_000, 100), (10_000, 1_000), (100_000, 100), (1_000_000, 100)]


def measure_best_time(job: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 0.5 and len(times) < 200):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def generate_layouts(X: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    """The same values in common dtypes and layouts. Only one copy is alive at a time."""
    yield "uint8 C", np.ascontiguousarray(X, np.uint8)
    yield "uint8 F", np.asfortranarray(X, np.uint8)
    yield "float32 C", np.ascontiguousarray(X, np.float32)
    yield "float64 C", np.ascontiguousarray(X, np.float64)
    yield "int64 frame", X.astype(np.int64)


def time_fits(program: str, rows: int, columns: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as directory:
        path = str(Path(directory, "data.csv"))
        shape_flags = f"--rows {rows} --columns {columns} --flip 0.1".split()
        subprocess.run([program, "simulate", "--rule", RULE, *shape_flags, "--out", path], check=True)
        command_line = [program, "fit", path, "--target", "y", "--quiet"]
        times = {
            "command": measure_best_time(
                partial(subprocess.run, command_line, check=True, stdout=subprocess.DEVNULL)
            )
        }
        X = bg.read(path).to_pandas()
    y = X.pop("y").to_numpy()
    return times | {
        name: measure_best_time(partial(bg.LogicClassifier().fit, layout, y))
        for name, layout in generate_layouts(X)
    }


def time_predictions(columns: int) -> dict[str, dict[str, float]]:
    """The tree is as small as the rule allows, which is its fastest."""
    X = bg.simulate(RULE, rows=1_000_000, columns=columns, flip=0.1)
    y = X.pop("y").to_numpy()
    times: dict[str, dict[str, float]] = {}
    for name, layout in generate_layouts(X):
        for label, model in [
            ("tree", DecisionTreeClassifier(max_depth=4)),
            ("boolgrow", bg.LogicClassifier()),
        ]:
            model.fit(layout[:5000], y[:5000])
            times.setdefault(f"{label}, {columns} columns", {})[name] = measure_best_time(
                partial(model.predict, layout)
            )
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--command", default="target/release/boolgrow", help="the command to time")
    parser.add_argument("--only", choices=["fit", "predict"])
    arguments, is_slower = parser.parse_args(), False
    if arguments.only != "predict":
        fits = pd.DataFrame(
            {f"{shape[0]} x {shape[1]}": time_fits(arguments.command, *shape) for shape in SHAPES}
        )
        print("fit", fits.T.round(2).to_string(), sep="\n")
        is_slower |= bool((fits > fits.loc["command"]).any(axis=None))
    for columns in (10, 100) if arguments.only != "fit" else ():
        predictions = pd.DataFrame(time_predictions(columns)).T
        print("predict 1,000,000 rows", predictions.round(1).to_string(), sep="\n")
        is_slower |= bool((predictions.iloc[1] > predictions.iloc[0]).any())
    return int(is_slower)


if __name__ == "__main__":
    sys.exit(main())
