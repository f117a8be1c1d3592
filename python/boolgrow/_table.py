"""Data files, and the packed tables that they are read into."""

import json
import os
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from . import _native
from ._options import Options, encode_json, translate_options

StrPath: TypeAlias = str | os.PathLike[str]


class Table:
    """Typed columns as the library holds them: a bit for a Boolean cell, and two for a genotype.

    Every estimator and function takes one as `X`. `table["name"]` is a column as a Series. A list of
    names gives a table of those columns, and a slice, a mask or indices give a table of those rows.
    """

    def __init__(self, native: _native.Table) -> None:
        self._native = native

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._native.get_column_names()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self), len(self.columns)

    @property
    def index(self) -> pd.Index:
        """The sample IDs, with any family IDs, or else the row indices."""
        ids = [pd.Index(values, name=name) for name, values in self._native.get_id_columns()]
        return pd.MultiIndex.from_arrays(ids) if len(ids) > 1 else ids[0] if ids else pd.RangeIndex(len(self))

    def __len__(self) -> int:
        return self._native.row_count()

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return pd.Series(self._get_column_values(key), index=self.index, name=key)
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            builder = _native.TableBuilder(len(self), None)
            builder.add_table_columns(self._native, key)
            return Table(builder.finish())
        # scikit-learn's splitters ask for `table[rows, ...]`.
        rows = key[0] if isinstance(key, tuple) and key[1:] == (...,) else key
        return Table(self._native.select_rows(np.arange(len(self), dtype=np.uint32)[rows].flatten()))

    def __repr__(self) -> str:
        return self._native.format_text().rstrip()

    def describe(self) -> pd.DataFrame:
        """Each column's type, role, missing cells and values, with the alleles and locus of a variant."""
        return pd.DataFrame(json.loads(self._native.get_summary_json())["columns"]).set_index("name")

    def to_pandas(self, columns: list[str] | None = None) -> pd.DataFrame:
        """Unpacks the `columns`, or all of them. A Boolean or a genotype then takes a byte."""
        names = self.columns if columns is None else columns
        return pd.DataFrame({name: self._get_column_values(name) for name in names}, index=self.index)

    def _get_column_values(self, name: str) -> Any:
        values, levels = self._native.get_column(name)
        if levels is not None:
            return pd.Categorical.from_codes(values, levels)
        if values.dtype == np.int8 and (missing := values < 0).any():
            return pd.arrays.IntegerArray(values, missing)
        return values


class File:
    """A data file with the options of `read`. It is read when it is used: with a Dask client, on a worker."""

    def __init__(self, path: StrPath, **options: Any) -> None:
        self.path = os.path.abspath(path)
        self.options = translate_options(options)
        for name in self.options.keys() & {"pheno", "extract"}:
            self.options[name] = os.path.abspath(self.options[name])
        if files := [os.path.abspath(path) for path in self.options.pop("covar", ())]:
            self.options |= {"covar": files[0]} | ({"more_covar": files[1:]} if files[1:] else {})
        if "sheet" in self.options:
            self.options["sheet"] = str(self.options["sheet"])

    def __repr__(self) -> str:
        return f"File({self.path!r}{''.join(f', {name}={value!r}' for name, value in self.options.items())})"

    def _read(self, task_options: Options, model: _native.Model | None = None) -> _native.Table:
        """Reads it as the command would for `task_options`, or for the predictions of `model`."""
        read_options: Options = {
            name: task_options[name]
            for name in ("target", "exclude", "only", "threads")
            if name in task_options
        }
        read_options |= {"text": task_options.get("categorical", [])} | self.options
        return _native.read(self.path, encode_json(read_options), model)


def read(path: StrPath, **options: Any) -> Table:
    """Reads PLINK (.bed), VCF, CSV, TSV, Excel or Parquet into a packed `Table`.

    The `options` are the command's: `pheno`, `covar`, `pheno_01`, `extract`, `maf`, `geno`, `id`, `na`,
    `decimal` and `sheet`. Also `only`, the columns to read, and `text`, those that stay labels.
    `covar` may be a list of files.
    """
    return Table(File(path, **options)._read({}))
