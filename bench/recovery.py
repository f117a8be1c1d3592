"""How often each method returns exactly the rules that made the data, and how long it takes.

The methods are `boolgrow fit` with no options, `--method farlow`, and LogicReg's default run, which is
told the true number of trees and leaves. Each gets one thread. boolgrow's time is the whole process, and
LogicReg's is its fit alone. Needs NumPy, and for --logicreg, R with LogicReg.
"""

import argparse
import json
import math
import re
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from families import run_timed


@dataclass
class Case:
    """Rules with their effects. A binary case with no effects has one rule, and labels that are flipped."""

    rows: int
    columns: int
    rules: list[str]
    flip: float = 0.0
    effects: str = ""
    family: str = "binary"
    density: float = 0.5


CASES = {
    "paper, q = 0.6": Case(250, 50, ["(x1|x2) & (x3|x4)"], 0.2),
    "7 leaves": Case(1500, 100, ["(x1|x2|!x3) & x4 | x5 & x6 & !x7"], 0.2),
    "10 leaves": Case(3000, 150, ["(x1&x2 | x3&!x4 | x5) & (x6 | x7&x8) & (x9|!x10)"], 0.15),
    "2,000 columns": Case(1500, 2000, ["x1 & (x2|x3) | x4 & !x5"], 0.2),
    "majority of three": Case(1000, 60, ["x1&x2 | x1&x3 | x2&x3"], 0.2),
    "three-way xor": Case(1000, 80, ["x1 ^ x2 ^ x3"], 0.2),
    "sparse columns": Case(4000, 200, ["x1 | x2&x3 | x4&x5"], effects="2.5", density=0.15),
    "three rules, logistic": Case(2000, 50, ["x1&x2", "x3|x4", "x5&x6&x7"], effects="1.5,-2.5,3.5"),
    "four rules, linear": Case(
        1000, 50, ["x1", "x2&x3", "x4&x5&!x6", "x7|x8"], effects="1,2,3,-1.5", family="linear"
    ),
    "no rule": Case(1000, 100, []),
}

Result = tuple[bool, float]


def compute_signatures(rules: list[str]) -> list[bytes]:
    """Each rule's values on many random inputs, the same for a rule and its complement."""
    signatures = []
    for rule in rules:
        names = set(re.findall(r"x\d+", rule))
        inputs = {name: np.random.default_rng(int(name[1:])).random(1 << 15) < 0.5 for name in names}
        values = eval(rule.replace("!", "~"), {"__builtins__": {}}, inputs)
        signatures.append((values ^ values[0]).tobytes())
    return sorted(signatures)


def simulate_study(binary: str, case: Case, seed: int, path: Path) -> list[str]:
    """Writes one study, with the rules on random columns, and returns those rules."""
    column_indices = np.random.default_rng(seed).permutation(case.columns) + 1
    rules = [
        re.sub(r"\d+", lambda number: str(column_indices[int(number[0]) - 1]), rule) for rule in case.rules
    ]
    flags = [f"--rule={rule}" for rule in rules]
    flags += [f"--effect={case.effects}"] if case.effects else [f"--flip={case.flip}"] if rules else []
    flags += [f"--rows={case.rows}", f"--columns={case.columns}", f"--density={case.density}"]
    run_timed(
        binary, "simulate", *flags, f"--family={case.family}", f"--seed={seed}", f"--out={path}", "--quiet"
    )
    return rules


def run_boolgrow(binary: str, method: str, path: Path, planted: list[str]) -> Result:
    output, seconds = run_timed(
        binary, "fit", str(path), "--target=y", f"--method={method}", "--threads=1", "--json"
    )
    return compute_signatures(
        [term["expression"] for term in json.loads(output)["terms"]]
    ) == compute_signatures(planted), seconds


def run_logicreg(case: Case, path: Path, planted: list[str]) -> Result:
    # With no xor gate, a three-way xor takes ten leaves.
    leaves = 10 if "^" in planted[0] else "".join(planted).count("x")
    script = Path(__file__).with_suffix(".R")
    seconds, *rules = run_timed(
        "Rscript", str(script), str(path), case.family, str(len(planted)), str(leaves)
    )[0].split("\n")
    return compute_signatures([rule for rule in rules if rule]) == compute_signatures(planted), float(seconds)


def summarize_results(results: list[Result]) -> tuple[float, float]:
    """The fraction that is exact, and the median milliseconds."""
    if not results:
        return math.nan, math.nan
    return statistics.mean(exact for exact, _ in results), 1e3 * statistics.median(
        time for _, time in results
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", default="target/release/boolgrow", help="the command to measure")
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--logicreg", type=int, default=0, metavar="DRAWS", help="run LogicReg on this many")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()

    print(f"{'':22}" + "".join(f"{name:>16}" for name in ["boolgrow", "farlow", "LogicReg"]) + "   ratio")
    print(f"{'':22}" + f"{'exact':>8}{'ms':>8}" * 3)
    ratios = []
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "study.csv"
        for name, case in CASES.items():
            default_results, farlow_results, peer_results = [], [], []
            for number in range(options.draws):
                planted = simulate_study(options.binary, case, options.first_seed + number, path)
                default_results.append(run_boolgrow(options.binary, "grow", path, planted))
                if case.family == "binary":
                    farlow_results.append(run_boolgrow(options.binary, "farlow", path, planted))
                if planted and number < options.logicreg:
                    peer_results.append(run_logicreg(case, path, planted))
            rows = [summarize_results(results) for results in (default_results, farlow_results, peer_results)]
            ratios.append(rows[2][1] / rows[0][1])
            cells = "".join(f"{exact:8.2f}{time:8.1f}" for exact, time in rows)
            print(f"{name:22}{cells}{ratios[-1]:8.0f}", flush=True)
    if options.logicreg:
        mean = statistics.geometric_mean(ratio for ratio in ratios if not math.isnan(ratio))
        print(f"LogicReg takes {mean:.1f} times as long, in geometric mean")


if __name__ == "__main__":
    main()
