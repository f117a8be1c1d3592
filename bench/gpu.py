"""Times scans and an exhaustive fit on the GPU and on the CPU, and checks that their results are equal.

Run it from the repository's root after `cargo build --release --bins --example scan_time`. It needs
NumPy, an NVIDIA GPU, and 12 GB of temporary disk space. Each time is that of one run in a new process,
so a GPU time includes loading the driver. The CPU runs one shard of each scan, which the GPU repeats.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from genotypes import write_study

# A study is simulated in this many parts at once. Its variant count is a multiple of it.
PART_COUNT = 16
BED_HEADER_LENGTH = 3


@dataclass(frozen=True)
class Study:
    sample_count: int
    variant_count: int
    missing_rate: float = 0.0


@dataclass(frozen=True)
class ScanJob:
    name: str
    study: Study
    # The CPU runs one of this many shards.
    shard_count: int
    order: int = 2
    test: str = "logic"
    trait: str = "binary"
    gpu_memory_mib: int | None = None


LARGE_STUDY = Study(100_000, 200_000)
SCAN_JOBS = [
    ScanJob("pairs", LARGE_STUDY, 100),
    ScanJob("pairs-interaction", LARGE_STUDY, 100, test="interaction"),
    ScanJob("pairs-linear", LARGE_STUDY, 400, trait="linear"),
    ScanJob("pairs-streamed", LARGE_STUDY, 100, gpu_memory_mib=2048),
    ScanJob("pairs-missing", Study(100_000, 200_000, 0.01), 200),
    ScanJob("pairs-10k", Study(10_000, 200_000), 20),
    ScanJob("pairs-10k-wide", Study(10_000, 500_000), 200),
    ScanJob("triples", Study(100_000, 4_000), 100, order=3),
    ScanJob("triples-10k", Study(10_000, 8_000), 100, order=3),
]
FIT_STUDY = Study(20_000, 40_000)


def write_large_study(directory: Path, study: Study) -> None:
    """Writes the PLINK studies `binary` and `linear`, which have the same genotypes, to `directory`."""
    parts = [directory / f"part{index}" for index in range(PART_COUNT)]
    size = (study.sample_count, study.variant_count // PART_COUNT)
    with ProcessPoolExecutor() as pool:
        futures = [
            pool.submit(write_study, part, *size, "pair", study.missing_rate, seed)
            for seed, part in enumerate(parts)
        ]
    with open(directory / "binary.bed", "wb") as bed:
        for part, future in zip(parts, futures, strict=True):
            future.result()
            with open(f"{part}.bed", "rb") as part_bed:
                part_bed.seek(0 if part == parts[0] else BED_HEADER_LENGTH)
                shutil.copyfileobj(part_bed, bed, 1 << 24)
            os.remove(f"{part}.bed")
    (directory / "linear.bed").unlink(missing_ok=True)
    os.link(directory / "binary.bed", directory / "linear.bed")

    # The first part's planted pair determines both traits.
    samples = [line.split() for line in Path(f"{parts[0]}.fam").read_text().splitlines()]
    noise = np.random.default_rng(0).normal(0, 3, study.sample_count)
    statuses = np.array([int(sample[5]) for sample in samples])
    loci = "".join(f"1 rs{index} 0 {1000 * (index + 1)} A G\n" for index in range(study.variant_count))
    for trait, values in [("binary", statuses), ("linear", 100 + statuses + noise)]:
        lines = (f"{' '.join(sample[:5])} {value}\n" for sample, value in zip(samples, values, strict=True))
        (directory / f"{trait}.fam").write_text("".join(lines))
        (directory / f"{trait}.bim").write_text(loci)


def run_timed(command: list[object], gpu_memory_mib: int | None = None) -> tuple[float, bytes]:
    """Returns the wall time of `command` in seconds, and its standard output."""
    environment = {**os.environ, "BOOLGROW_GPU_MEMORY": str(gpu_memory_mib or "")}
    start = time.perf_counter()
    process = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, env=environment)
    return time.perf_counter() - start, process.stdout


def run_shard(build: Path, bed: Path, job: ScanJob, device: str, shard_count: int) -> Any:
    """Returns the phase times and the result of the first of `shard_count` shards of `job`."""
    options = [json.dumps({"device": device}), json.dumps({"order": job.order, "test": job.test})]
    command = [build / "examples" / "scan_time", bed, *options, f"1/{shard_count}"]
    return json.loads(run_timed(command, job.gpu_memory_mib)[1])


def report_scan(build: Path, directory: Path, job: ScanJob, is_gpu_only: bool) -> None:
    """Prints the times and rates of `job`. Fails if the GPU and the CPU give different results."""
    bed = directory / f"{job.trait}.bed"
    gpu = run_shard(build, bed, job, "cuda", 1)
    seconds, work = gpu["seconds"], gpu["result"]["scope"]["tests"] * job.study.sample_count
    scan_seconds = seconds["setup"] + seconds["counting"] + seconds["hits"]
    print(f"{job.name}: {job.study}")
    print("  GPU:", ", ".join(f"{phase} {value:.3f} s" for phase, value in seconds.items()))
    print(f"  {work / scan_seconds:.3e}/s without reading, {work / seconds['counting']:.3e}/s counting")
    if is_gpu_only:
        return
    flags = ["--order", job.order, "--test", job.test, "--device", "cuda", "--quiet"]
    process_seconds, _ = run_timed([build / "boolgrow", "scan", bed, *flags], job.gpu_memory_mib)
    print(f"  whole process: {process_seconds:.2f} s")
    cpu, gpu = (run_shard(build, bed, job, device, job.shard_count) for device in ["cpu", "cuda"])
    if cpu["result"] != gpu["result"]:
        raise SystemExit(f"{job.name}: the GPU's result differs from the CPU's")
    shard_seconds = cpu["seconds"]["counting"]
    total_seconds = shard_seconds * job.shard_count
    print(f"  CPU: counting {shard_seconds:.3f} s for 1/{job.shard_count}, with the GPU's result")
    print(f"  so {total_seconds:.0f} s for all, and {work / total_seconds:.3e}/s")


def report_fit(build: Path, directory: Path) -> None:
    """Prints the times of an exhaustive fit. Fails if the GPU and the CPU give different results."""
    command = [
        build / "boolgrow",
        "fit",
        directory / "binary.bed",
        "--effort",
        "exhaustive",
        "--json",
        "--quiet",
    ]
    (gpu_seconds, gpu), (cpu_seconds, cpu) = (
        run_timed([*command, "--device", name]) for name in ["cuda", "cpu"]
    )
    if cpu != gpu:
        raise SystemExit("fit: the GPU's result differs from the CPU's")
    print(
        f"fit: {FIT_STUDY}\n  whole process: GPU {gpu_seconds:.2f} s, CPU {cpu_seconds:.2f} s; equal results"
    )


def main() -> None:
    names = [*(job.name for job in SCAN_JOBS), "fit"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    parser.add_argument("--gpu-only", action="store_true", help="time only the phases of each GPU scan")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory, current_study = Path(name), None
        for job in (job for job in SCAN_JOBS if job.name in arguments.jobs):
            if job.study != current_study:
                write_large_study(directory, current_study := job.study)
            report_scan(arguments.build, directory, job, arguments.gpu_only)
        if "fit" in arguments.jobs:
            write_large_study(directory, FIT_STUDY)
            report_fit(arguments.build, directory)


if __name__ == "__main__":
    main()
