"""Times `boolgrow scan` beside `plink1.9 --fast-epistasis boost`, and compares their statistics.

Run it from the repository's root after `cargo build --release`. It needs NumPy and PLINK 1.9. Times
are those of the whole process.
"""

import argparse
import csv
import math
import subprocess
import tempfile
import time
from pathlib import Path

from genotypes import write_study

# Samples, variants and the fraction of missing calls.
PAIR_SHAPES = [(10_000, 5_000, 0.0), (2_000, 10_000, 0.01)]
TRIPLE_SHAPE = (4_000, 600)
# PLINK's time for a pair at the triples' sample size is taken from this many variants.
PEER_VARIANT_COUNT = 3_000
THREADED_SHAPE = (10_000, 15_000)


def time_command(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(argument) for argument in command], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def time_plink(study: Path) -> float:
    options = ["--fast-epistasis", "boost", "--epi1", 5e-6, "--threads", 1, "--memory", 2000]
    return time_command("plink1.9", "--bfile", study, *options, "--out", study)


def compare_statistics(study: Path) -> tuple[int, float]:
    """The number of hits that both programs list, and the largest difference of their statistics."""
    with open(f"{study}.csv", newline="") as file:
        statistics = {(row["a"], row["b"]): float(row["statistic"]) for row in csv.DictReader(file)}
    rows = [line.split() for line in Path(f"{study}.epi.cc").read_text().splitlines()[1:]]
    differences = [
        abs(statistics[row[1], row[3]] - float(row[4])) for row in rows if (row[1], row[3]) in statistics
    ]
    return len(differences), max(differences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/boolgrow")
    binary = parser.parse_args().binary
    with tempfile.TemporaryDirectory() as directory:
        study = Path(directory, "study")

        def time_scan(test: str, order: int = 2, threads: int = 1) -> float:
            options = ["--test", test, "--order", order, "--top", 1000, "--threads", threads, "--quiet"]
            return time_command(binary, "scan", f"{study}.bed", *options, "--out", f"{study}.csv")

        for samples, variants, missing in PAIR_SHAPES:
            write_study(study, samples, variants, missing=missing)
            peer, logic, interaction = time_plink(study), time_scan("logic"), time_scan("interaction")
            hits, difference = compare_statistics(study)
            print(
                f"{samples} samples x {variants} variants, {missing:.0%} missing: PLINK {peer:.2f} s, "
                f"interaction {interaction:.2f} s ({peer / interaction:.1f}x), logic {logic:.2f} s; "
                f"{hits} shared hits differ by at most {difference:.4f}"
            )

        samples, variants = TRIPLE_SHAPE
        write_study(study, samples, PEER_VARIANT_COUNT)
        pair = time_plink(study) / math.comb(PEER_VARIANT_COUNT, 2)
        write_study(study, samples, variants)
        for test in ["logic", "interaction"]:
            triple = time_scan(test, order=3) / math.comb(variants, 3)
            print(
                f"{samples} samples x {variants} variants, {test}: {1e9 * triple:.0f} ns a triple, "
                f"{pair / triple:.1f} in the time of one PLINK pair"
            )

        write_study(study, *THREADED_SHAPE)
        one_thread_seconds, two_thread_seconds = (
            time_scan("interaction", threads=threads) for threads in [1, 2]
        )
        print(
            f"{THREADED_SHAPE[0]} samples x {THREADED_SHAPE[1]} variants: "
            f"{one_thread_seconds:.2f} s, {one_thread_seconds / two_thread_seconds:.2f}x on two threads"
        )


if __name__ == "__main__":
    main()
