"""Times a logistic fit with a numeric covariate, and a Cox fit, beside LogicReg's default run.

Both get one thread and the same 50 columns, with two planted rules. LogicReg is told their size, and
only its fit is timed; our time is the whole process, reading included. Needs NumPy, and R with LogicReg.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

COLUMN_COUNT = 50
PLANTED_RULES = {"x1 & x2", "x3 | x4"}
OPTIONS = {"logistic": ["--adjust", "z"], "cox": ["--time", "z"]}


def write_study(path: Path, family: str, rows: int, seed: int) -> None:
    """Writes x1 to x50, then z, which is the covariate or the follow-up time, and the response y."""
    random = np.random.default_rng(seed)
    x = random.random((rows, COLUMN_COUNT)) < 0.5
    eta = 1.5 * (x[:, 0] & x[:, 1]) + 1.5 * (x[:, 2] | x[:, 3]) - 1.5
    if family == "logistic":
        z = random.normal(size=rows)
        y = random.logistic(size=rows) < eta + 0.7 * z
    else:
        failure, censoring = random.exponential(np.exp(-eta)), random.uniform(0.2, 4, rows)
        z, y = np.minimum(failure, censoring), failure <= censoring
    header = ",".join([*(f"x{index + 1}" for index in range(COLUMN_COUNT)), "z", "y"])
    np.savetxt(path, np.column_stack([x, z, y]), "%.7g", ",", header=header, comments="")


def run_timed(*command: str) -> tuple[str, float]:
    """A command's output, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", default="target/release/boolgrow", help="the command to time")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    peer = Path(__file__).with_suffix(".R")
    print(f"{'family':9} {'rows':>7} {'LogicReg s':>11} {'boolgrow s':>11} {'ratio':>7}  planted rules found")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "study.csv"
        for rows in options.rows:
            for family, flags in OPTIONS.items():
                write_study(path, family, rows, options.seed)
                fit = (
                    options.binary,
                    "fit",
                    str(path),
                    "--target",
                    "y",
                    *flags,
                    "--threads",
                    "1",
                    "--json",
                    "--quiet",
                )
                runs = [run_timed(*fit) for _ in range(9)]
                boolgrow_seconds = statistics.median(seconds for _, seconds in runs)
                is_exact = {term["expression"] for term in json.loads(runs[0][0])["terms"]} == PLANTED_RULES
                peer_seconds = float(run_timed("Rscript", str(peer), str(path), family)[0])
                print(
                    f"{family:9} {rows:7} {peer_seconds:11.2f} {boolgrow_seconds:11.4f} "
                    f"{peer_seconds / boolgrow_seconds:7.0f}  {is_exact}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
