"""Tables with sparse, correlated, many-level and numeric columns, and a response of every family."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

#: A column, and a condition on it that a planted rule may use.
GeneratedColumn = tuple[np.ndarray | pd.Categorical, np.ndarray]

#: The columns that are not predictors.
RESPONSES = ["case", "picked", "amount", "smooth", "group", "count", "followed", "event"]
NON_PREDICTORS = [*RESPONSES, "set", "weight", "age", "sex"]


class ColumnGenerator:
    """Draws each column so that it is correlated with the last of its kind."""

    def __init__(self, rows: int, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.rows = rows
        self.haplotypes = self.rng.random((2, rows))
        self.normal = self.rng.standard_normal(rows)

    def draw_sparse(self, index: int) -> GeneratedColumn:
        ones = self.rng.random(self.rows) < (0.03 if index < 6 else self.rng.uniform(0.002, 0.03))
        return ones.astype(np.int8), ones

    def draw_correlated(self, index: int) -> GeneratedColumn:
        """Genotypes in linkage, with 1% of the calls missing."""
        fresh = self.rng.random((2, self.rows))
        self.haplotypes = np.where(self.rng.random((2, self.rows)) < 0.15, fresh, self.haplotypes)
        dosage = (self.haplotypes < self.rng.uniform(0.2 if index < 6 else 0.05, 0.4)).sum(axis=0)
        return np.where(self.rng.random(self.rows) < 0.01, np.nan, dosage), dosage > 0

    def draw_levels(self, index: int) -> GeneratedColumn:
        """From 5 to 150 labels, whose frequencies follow Zipf's law."""
        fractions = 1 / np.arange(1, 1 + (5, 12, 40, 150, 8)[index % 5])
        codes = self.rng.choice(len(fractions), self.rows, p=fractions / fractions.sum())
        return pd.Categorical.from_codes(codes, [f"site{code}" for code in range(len(fractions))]), codes == 0

    def draw_numeric(self, index: int) -> GeneratedColumn:
        """Measurements to two decimals, of which a third are skewed."""
        self.normal = 0.6 * self.normal + 0.8 * self.rng.standard_normal(self.rows)
        numbers = (20 * np.exp(self.normal) if index % 3 == 0 else 50 + 10 * self.normal).round(2)
        return numbers, numbers > (20 if index % 3 == 0 else 50)


KINDS: dict[str, Callable[[ColumnGenerator, int], GeneratedColumn]] = {
    "sparse": ColumnGenerator.draw_sparse,
    "correlated": ColumnGenerator.draw_correlated,
    "levels": ColumnGenerator.draw_levels,
    "numeric": ColumnGenerator.draw_numeric,
}


def generate_table(rows: int, width: int, kind: str, seed: int) -> pd.DataFrame:
    """`width` predictors of one `kind`, or of each in turn if it is "mixed", and the `NON_PREDICTORS`."""
    columns, kinds = ColumnGenerator(rows, seed), list(KINDS) if kind == "mixed" else [kind]
    cells, conditions = {}, []
    for index in range(width):
        column_kind = kinds[index % len(kinds)]
        cells[f"{column_kind[0]}{index}_"], condition = KINDS[column_kind](columns, index)
        conditions += [condition] if index < 12 else []

    rng = columns.rng
    age, sex = rng.normal(60, 10, rows).round(5), rng.integers(0, 2, rows)
    first, second = (
        conditions[0] | (conditions[1] & conditions[3]),
        (conditions[2] | conditions[4]) & ~conditions[7],
    )
    eta = 2.0 * first - 1.5 * second
    # No short rule explains this one, so a search goes on for as long as the rows allow.
    smooth = sum(0.8**index * condition for index, condition in enumerate(conditions)) + columns.normal
    event_times, censored = rng.exponential(np.exp(-eta / 2)), rng.exponential(2, rows)
    odds = np.stack([np.zeros(rows), 2.0 * first, 2.0 * second, first - 1.0 * second]).T
    utilities = (eta + rng.gumbel(size=rows)).reshape(-1, 4)
    others = {
        "case": (eta - 0.5 + rng.logistic(size=rows) > 0).astype(np.int8),
        "picked": (utilities == utilities.max(axis=1, keepdims=True)).ravel().astype(np.int8),
        "amount": (eta + rng.standard_normal(rows)).round(3),
        "smooth": (smooth + rng.standard_normal(rows)).round(3),
        "group": pd.Categorical.from_codes((odds + rng.gumbel(size=odds.shape)).argmax(axis=1), list("ABCD")),
        "count": rng.poisson(np.exp(eta / 2)),
        "followed": np.minimum(event_times, censored).round(3) + 0.001,
        "event": (event_times < censored).astype(np.int8),
        "set": np.arange(rows) // 4,
        "weight": rng.uniform(0.5, 2, rows).round(2),
        "age": age,
        "sex": sex,
    }
    return pd.DataFrame(cells | others)


def ensure_table_file(directory: Path, rows: int, width: int, kind: str, seed: int) -> Path:
    """The table as a CSV file, with a pickle beside it. It is made only if it is not there yet."""
    path = directory / f"{kind}-{rows}x{width}-{seed}.csv"
    if not path.exists():
        frame = generate_table(rows, width, kind, seed)
        directory.mkdir(parents=True, exist_ok=True)
        frame.to_pickle(path.with_suffix(".pickle"))
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame), path, options)
    return path
