"""Times every command and family through every interface, at a usual size and at ten times that.

    cargo build --release --bins --examples && python bench/everything/run.py

It needs Linux with GNU time, numpy, pandas and pyarrow, and the Python and R packages installed. The
command is timed as a whole process, on a CSV file in the page cache. The other interfaces are timed
around their one call, on a table in memory. Peak memory is always that of the whole process.

The exit status is 1 if, in a command, ten times the rows cost over 12 times the time or memory, or ten
times the columns over 12 times the memory or 100 times the time, as the number of pairs allows.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from inputs import KINDS, ensure_table_file
from jobs import JOBS, UNSUPPORTED_TASKS, Job, build_call_line, build_command_line, prepare_inputs

INTERFACES = ["command", "rust", "python", "r"]
#: The usual rows and columns, ten times that, and the maximum growth of the time between them.
SHAPES = {
    "small": ((500, 40), (5_000, 40), 12),
    "tall": ((100_000, 40), (1_000_000, 40), 12),
    "wide": ((1_000, 10_000), (1_000, 100_000), 100),
}
MAX_MEMORY_GROWTH = 12


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def run_once(line: list[str]) -> Run:
    """The time and the peak memory of one process."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        run = subprocess.run(["time", "-f", "%M", *line], stdout=output, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if run.returncode:
            sys.exit(f"{' '.join(line)}\n{run.stderr}")
        output.seek(0)
        return Run(seconds, int(run.stderr.split()[-1]) * 1024 / 1e6, output.read())


def time_command(build: Path, job: Job, data: Path, shape: tuple[int, int], *extra_flags: str) -> Run:
    """The best of as many runs as start within three seconds."""
    prepare_inputs(build, job, data, shape)
    runs: list[Run] = []
    while len(runs) < 20 and sum(run.seconds for run in runs) < 3:
        runs.append(run_once([*build_command_line(build, job, data, shape), *extra_flags]))
    return min(runs)


def measure_job(
    interface: str, build: Path, job: Job, data: Path, shape: tuple[int, int]
) -> tuple[float, float]:
    """The seconds and the peak megabytes. A call repeats itself, and prints its own time."""
    if interface == "command":
        return time_command(build, job, data, shape)[:2]
    prepare_inputs(build, job, data, shape)
    run = run_once(build_call_line(interface, build, job, data, shape))
    return float(run.output), run.megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", default="", help="a regular expression, such as 'fit|scan'")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--kinds", nargs="+", choices=["mixed", *KINDS], default=["mixed"])
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--directory", type=Path, help="keep the inputs here, for the next run")
    arguments, has_miss = parser.parse_args(), False
    jobs = [name for name in JOBS if re.search(arguments.jobs, name)]

    print("| Shape | Columns | Job | Interface | s | s at 10x | Ratio | MB | MB at 10x | Ratio | |")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for shape, kind, name, interface in itertools.product(
            arguments.shapes, arguments.kinds, jobs, arguments.interfaces
        ):
            job, (*sizes, max_time_growth) = JOBS[name], SHAPES[shape]
            if job.task in UNSUPPORTED_TASKS.get(interface, []) or (
                shape == "wide" and not job.supports_wide
            ):
                continue
            files = [
                ensure_table_file(
                    arguments.directory or Path(temporary_directory), *size, kind, arguments.seed
                )
                for size in sizes
            ]
            (seconds, memory), (large_seconds, large_memory) = (
                measure_job(interface, arguments.build, job, file, size)
                for file, size in zip(files, sizes, strict=True)
            )
            is_over = interface == "command" and (
                large_seconds > max_time_growth * seconds or large_memory > MAX_MEMORY_GROWTH * memory
            )
            has_miss |= is_over
            print(
                f"| {shape} | {kind} | {name:15} | {interface:7} "
                f"| {seconds:7.4f} | {large_seconds:8.4f} | {large_seconds / seconds:5.1f} "
                f"| {memory:4.0f} | {large_memory:5.0f} | {large_memory / memory:4.1f} "
                f"| {'over' if is_over else ''} |",
                flush=True,
            )
    return int(has_miss)


if __name__ == "__main__":
    sys.exit(main())
