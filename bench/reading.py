"""Times boolgrow's readers beside `pyarrow.csv.read_csv`, and measures their memory.

    cargo build --release && python bench/reading.py

Needs numpy and pyarrow, GNU time, and 1 GB of disk space for temporary files. boolgrow is timed as a whole
process that reads the file and then stops at an unknown target. pyarrow is timed around its one
call, on one thread. Each time is the best of several runs, with the file in the page cache.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

# name: rows, columns, and the spellings from which cells are drawn
BITS = ["0", "1"]
CALLS = ["0", "1", "2"] * 16 + ["NA"]
NUMBERS = [f"{number:.4f}" for number in np.random.default_rng(1).normal(50, 20, 5000)]
TABLES = {
    "tall": (1_000_000, 100, BITS),
    "wide": (2_000, 50_000, BITS),
    "calls": (2_000, 50_000, CALLS),
    "floats": (200_000, 100, ["0.0", "1.0"]),
    "words": (200_000, 100, ["north", "south", "east", "west"]),
    "quoted": (200_000, 100, ['"AA"', '"AG"', '"GG"']),
    "numbers": (200_000, 100, NUMBERS),
    "wide-numbers": (2_000, 10_000, NUMBERS),
}
BED_SHAPE = (10_000, 100_000)
PYARROW = """
import sys, time, pyarrow, pyarrow.csv as csv
pyarrow.set_cpu_count(1)
options = csv.ReadOptions(use_threads=False, block_size=int(sys.argv[2]))
start = time.perf_counter()
csv.read_csv(sys.argv[1], read_options=options)
print(time.perf_counter() - start)
"""


def write_table(path: Path, rows: int, columns: int, cells: list[str]) -> None:
    rng = np.random.default_rng(0)
    spellings = np.array(cells, dtype=object)
    with path.open("w") as file:
        file.write(",".join(f"x{column}" for column in range(columns)) + "\n")
        for _ in range(20):
            block = spellings[rng.integers(len(cells), size=(rows // 20, columns))]
            file.writelines(",".join(row) + "\n" for row in block.tolist())


def write_bed(path: Path, samples: int, variants: int) -> None:
    path.write_bytes(b"\x6c\x1b\x01" + np.random.default_rng(0).bytes(samples // 4 * variants))
    path.with_suffix(".bim").write_text("".join(f"1 rs{index} 0 {index} A G\n" for index in range(variants)))
    path.with_suffix(".fam").write_text(
        "".join(f"0 s{index} 0 0 1 {1 + index % 2}\n" for index in range(samples))
    )


def run_boolgrow(program: str, path: Path, threads: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of one reading."""
    command = ["time", "-f", "%M", program, "fit", str(path), "--target", "?", "--threads", str(threads)]
    start = time.perf_counter()
    error_text = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    seconds = time.perf_counter() - start
    assert "there is no column `?`" in error_text, error_text
    return seconds, int(error_text.split()[-1]) * 1024 / 1e6


def run_pyarrow(path: Path, block: int) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PYARROW, str(path), str(block)]))


def measure_reader(name: str, directory: Path, program: str, runs: int) -> str:
    path = directory / (f"{name}.bed" if name == "bed" else f"{name}.csv")
    rows, columns = BED_SHAPE if name == "bed" else TABLES[name][:2]
    if name == "bed" and not path.exists():
        write_bed(path, rows, columns)
    elif not path.exists():
        write_table(path, *TABLES[name])
    one_thread_seconds, memory = min(run_boolgrow(program, path, 1) for _ in range(runs))
    two_thread_seconds, _ = min(run_boolgrow(program, path, 2) for _ in range(runs))
    # pyarrow's default block of 1 MB is slow on wide files, so there it gets a larger one.
    block = 64 << 20 if columns > 1000 else 1 << 20
    peer = "" if name == "bed" else f"{min(run_pyarrow(path, block) for _ in range(runs)):.2f}"
    size = path.stat().st_size / 1e6
    return (
        f"| {name} | {rows:,} x {columns:,} | {size:.0f} "
        f"| {one_thread_seconds:.3f} | {two_thread_seconds:.3f} | {peer} | {memory:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=[*TABLES, "bed"])
    parser.add_argument("--program", default="target/release/boolgrow")
    parser.add_argument("--directory", type=Path, help="keep the files here, for the next run")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| File | Shape | MB | 1 thread, s | 2 threads, s | pyarrow, s | Peak MB |")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in arguments.files:
            print(
                measure_reader(
                    name, arguments.directory or Path(temporary_directory), arguments.program, arguments.runs
                ),
                flush=True,
            )


if __name__ == "__main__":
    main()
