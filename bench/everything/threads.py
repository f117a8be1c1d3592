"""Times the commands on more and more threads, and checks that each prints the same bytes on all.

    cargo build --release && python bench/everything/threads.py --threads 1 4 16

It needs what run.py needs for the command. Each cell is the seconds and the peak megabytes of the whole
process. The exit status is 1 if a command's output depends on the number of threads.
"""

import argparse
import itertools
import re
import sys
import tempfile
from pathlib import Path

from inputs import ensure_table_file
from jobs import JOBS
from run import SHAPES, time_command


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 4, 16])
    parser.add_argument("--jobs", default="", help="a regular expression, such as 'fit|scan'")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--directory", type=Path, help="keep the inputs here, for the next run")
    arguments, has_difference = parser.parse_args(), False
    jobs = [name for name in JOBS if re.search(arguments.jobs, name)]

    print("| Shape | Job |", *(f"{count}: s | MB |" for count in arguments.threads), "Gain | |")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for shape, name in itertools.product(arguments.shapes, jobs):
            job, size = JOBS[name], SHAPES[shape][1]
            if shape == "wide" and not job.supports_wide:
                continue
            data = ensure_table_file(
                arguments.directory or Path(temporary_directory), *size, "mixed", arguments.seed
            )
            runs = [
                time_command(arguments.build, job, data, size, f"--threads={n}") for n in arguments.threads
            ]
            differs = len({run.output for run in runs}) > 1
            has_difference |= differs
            print(
                f"| {shape} | {name:15} |",
                *(f"{run.seconds:8.4f} | {run.megabytes:5.0f} |" for run in runs),
                f"{runs[0].seconds / runs[-1].seconds:4.1f} | {'differs' if differs else ''} |",
                flush=True,
            )
    return int(has_difference)


if __name__ == "__main__":
    sys.exit(main())
