"""Times `boolgrow poly --method ivakhnenko` beside `gmdh.Mia`, each on one thread.

Both keep as many survivors as there are columns, and train on half the rows. The rate is the pairs
that were scored, in all generations, times the rows, per second of CPU time. gmdh is timed while it
fits an array in memory, and boolgrow as a whole process, with and without the reading of its CSV file.

    python -m venv peer && peer/bin/pip install gmdh 'numpy<2'
    peer/bin/python bench/poly_speed.py
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# The peer runs in a separate process, since its C++ core prints the pairs of each level.
PEER_SCRIPT = """
import sys, time, gmdh, numpy as np
cells = np.load(sys.argv[1])
x, y = cells[:, :-1], cells[:, -1]
start = time.process_time()
gmdh.Mia().fit(x, y, k_best=x.shape[1], test_size=0.5, n_jobs=1, verbose=1, limit=float(sys.argv[2]))
print("seconds", time.process_time() - start)
"""

# A child starts with its parent's peak memory, so the command is measured from a small one.
MEASURE_SCRIPT = """
import os, subprocess, sys
_, _, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""


def write_data(directory: Path, rows: int, columns: int) -> None:
    """Writes normal predictors and a noisy quadratic response, as CSV and as an array."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns))
    y = x[:, 0] * x[:, 1] + x[:, 2] ** 2 - x[:, 3] + 0.5 * x[:, 4] * x[:, 5] + rng.normal(size=rows)
    cells = np.column_stack([x, y]).round(6)
    header = ",".join([*(f"x{index + 1}" for index in range(columns)), "y"])
    np.savetxt(directory / "data.csv", cells, fmt="%.6f", delimiter=",", header=header, comments="")
    np.save(directory / "data.npy", cells)


def run_boolgrow(binary: str, directory: Path, target: str) -> tuple[str, float, float]:
    """The output, and the median CPU seconds and the peak megabytes of nine runs."""
    command = [binary, "poly", str(directory / "data.csv"), "--target", target, "--method", "ivakhnenko"]
    command = [sys.executable, "-c", MEASURE_SCRIPT, *command, "--threads", "1", "--json", "--quiet"]
    runs = [subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(9)]
    seconds, peaks = zip(*(map(float, run.stderr.split()[-2:]) for run in runs), strict=True)
    megabytes = max(peaks) * (1 if sys.platform == "darwin" else 1024) / 1e6
    return runs[0].stdout, statistics.median(seconds), megabytes


def time_gmdh(directory: Path, limit: float) -> tuple[int, float]:
    """The pairs scored, and the seconds."""
    command = [sys.executable, "-c", PEER_SCRIPT, str(directory / "data.npy"), str(limit)]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    output = subprocess.run(command, capture_output=True, text=True, check=True, env=environment).stdout
    levels = dict(re.findall(r"LEVEL (\d+)[^\r\n]*?\((\d+) combinations\)", output))
    return sum(map(int, levels.values())), float(output.rsplit("seconds", 1)[1])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--columns", type=int, default=50)
    parser.add_argument("--binary", default="target/release/boolgrow")
    parser.add_argument("--limit", type=float, default=0, help="gmdh stops when its error falls by less")
    options = parser.parse_args()
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as directory:
            write_data(Path(directory), rows, options.columns)
            model, seconds, megabytes = run_boolgrow(options.binary, Path(directory), "y")
            # Given a target that is not there, the command reads the whole file and stops.
            read_seconds = run_boolgrow(options.binary, Path(directory), "absent")[1]
            peer_pairs, peer_seconds = time_gmdh(Path(directory), options.limit)
        pairs = sum(stage["candidates"] for stage in json.loads(model)["course"]["curve"])
        size = 8 * rows * options.columns / 1e6
        print(f"{rows:,} x {options.columns}: {size:.0f} MB as doubles, boolgrow's peak {megabytes:.0f} MB")
        for name, pair_count, elapsed in [
            ("gmdh, fitting", peer_pairs, peer_seconds),
            ("boolgrow, fitting", pairs, seconds - read_seconds),
            ("boolgrow, with reading", pairs, seconds),
        ]:
            ratio = math.floor((pair_count / elapsed) / (peer_pairs / peer_seconds))
            print(
                f"  {name:22} {pair_count:7,} pairs {elapsed:7.3f} s "
                f"{pair_count * rows / elapsed:.2e} / s {ratio:4}x"
            )


if __name__ == "__main__":
    main()
