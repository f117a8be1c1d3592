import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def run_command(tmp_path: Path) -> Callable[..., str]:
    """Runs the command in the test's directory, and returns its standard output."""

    def run(*arguments: object) -> str:
        command_line = [sys.executable, "-m", "boolgrow", *map(str, arguments)]
        return subprocess.run(
            command_line, cwd=tmp_path, check=True, stdout=subprocess.PIPE, encoding="utf-8"
        ).stdout

    return run


@pytest.fixture
def clinic() -> pd.DataFrame:
    """Columns of every type, some with missing cells, and responses of every family that follow one rule."""
    generator, row_count = np.random.default_rng(1), 700
    frame = pd.DataFrame(
        {
            "age": generator.integers(30, 80, row_count),
            "smoker": generator.choice(["yes", "no"], row_count),
            "site": generator.choice(["north", "south", "east"], row_count),
            "rs1": generator.integers(0, 3, row_count),
            "dose": generator.normal(size=row_count).round(2),
            "flag": generator.random(row_count) < 0.5,
            "weight": generator.integers(1, 4, row_count),
        }
    )
    rule = (frame.smoker == "yes") & ((frame.site == "north") | (frame.rs1 == 2))
    frame.loc[::37, "dose"] = np.nan
    frame.loc[::41, "site"] = np.nan
    return frame.assign(
        group=np.where(rule ^ (generator.random(row_count) < 0.05), "case", "control"),
        grade=np.where(rule, 3, np.where(frame.flag, 10, 2)),
        level=(2 * rule + frame.age / 50 + generator.normal(size=row_count)).round(3),
        visits=generator.poisson(np.exp(1.5 * rule)),
        days=(generator.exponential(np.exp(-1.5 * rule)) + 0.01).round(3),
        died=generator.random(row_count) < 0.8,
    )


@pytest.fixture
def predictors(clinic: pd.DataFrame) -> pd.DataFrame:
    return clinic[["age", "smoker", "site", "rs1", "dose", "flag"]]


@pytest.fixture
def plink(tmp_path: Path) -> tuple[Path, pd.DataFrame]:
    """A .bed file whose cases carry both rs3 and rs7, and the dosage of each variant's first allele."""
    generator, sample_count, variant_count = np.random.default_rng(2), 400, 12
    dosages = generator.binomial(2, 0.35, (variant_count, sample_count))
    cases = (dosages[3] > 0) & (dosages[7] > 0)
    codes = np.array([3, 2, 0], dtype=np.uint8)[dosages]
    codes[0, 5] = 1
    packed = (codes.reshape(variant_count, -1, 4) << np.arange(0, 8, 2)).sum(axis=2).astype(np.uint8)
    (tmp_path / "study.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    (tmp_path / "study.bim").write_text(
        "".join(f"1 rs{n} 0 {1000 * n + 1} A G\n" for n in range(variant_count))
    )
    (tmp_path / "study.fam").write_text(
        "".join(f"f{n} s{n} 0 0 1 {1 + case}\n" for n, case in enumerate(cases))
    )
    frame = pd.DataFrame(np.where(codes == 1, np.nan, dosages).T).add_prefix("rs")
    return tmp_path / "study.bed", frame
