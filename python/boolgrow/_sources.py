"""Arrays, sparse matrices and frames, passed to the library column by column for type inference."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from itertools import groupby, islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from ._messages import DataError
from ._native import TableBuilder
from ._table import Table

#: Columns, each as its name in the table and its index in the source.
ColumnSelection: TypeAlias = list[tuple[str, int]]

_ZERO_COPY_DTYPES = {np.dtype(name): name for name in ("u1", "i1", "i2", "i4", "i8", "f4", "f8")}
_ZERO_COPY_DTYPES[np.dtype(bool)] = "u1"
_NUMERIC_INFERRED_TYPES = ("boolean", "decimal", "floating", "integer", "mixed-integer-float", "empty")

# Borrowing views of one array takes time quadratic in their number.
_BATCH_SIZE = 256


class Source(ABC):
    """Data in memory. Unnamed columns are named x0, x1 and so on."""

    def __init__(self, data: Any, labels: list[Any] | None = None) -> None:
        self.data = data
        self.row_count, column_count = data.shape
        self.has_names = labels is not None and any(isinstance(label, str) for label in labels)
        self.names = (
            [str(label) for label in labels or ()]
            if self.has_names
            else [f"x{index}" for index in range(column_count)]
        )

    @abstractmethod
    def add_columns(
        self, builder: TableBuilder, selection: ColumnSelection, text_columns: Collection[str]
    ) -> None:
        """Adds the `selection` columns, in order. The labels of those in `text_columns` stay labels."""

    @abstractmethod
    def get_column(self, index: int) -> Any:
        """One column, as a vector."""


class ArraySource(Source):
    def add_columns(
        self, builder: TableBuilder, selection: ColumnSelection, text_columns: Collection[str]
    ) -> None:
        if self.data.dtype.kind in "biuf":
            return _add_matrix(builder, self.data, selection)
        for name, index in selection:
            add_vector(builder, name, self.get_column(index), name in text_columns)

    def get_column(self, index: int) -> Any:
        return self.data[:, index]


class SparseSource(Source):
    def add_columns(
        self, builder: TableBuilder, selection: ColumnSelection, text_columns: Collection[str]
    ) -> None:
        _reject_complex(self.data.dtype)
        matrix = self.data if self.data.format in ("csr", "csc") else self.data.tocsc()
        # Indexing makes a copy, so `sum_duplicates` does not modify the caller's matrix.
        matrix = matrix[:, [index for _, index in selection]].tocsc()
        matrix.sum_duplicates()
        rows, numbers = matrix.indices.astype(np.uint32), np.ascontiguousarray(matrix.data, np.float64)
        builder.add_sparse([name for name, _ in selection], matrix.indptr.tolist(), rows, numbers)

    def get_column(self, index: int) -> Any:
        return self.data.tocsc()[:, [index]].toarray().ravel()


class PandasSource(Source):
    def add_columns(
        self, builder: TableBuilder, selection: ColumnSelection, text_columns: Collection[str]
    ) -> None:
        types = set(self.data.dtypes)
        if len(types) == 1 and _is_numpy_numeric(types.pop()):
            base = self._get_column_values(0).base
            if base is not None and base is self._get_column_values(len(self.names) - 1).base:
                # The frame wraps one matrix, which may be row-major.
                return _add_matrix(builder, self.data.to_numpy(), selection)
        _add_vectors(
            builder, ((name, self._get_column_values(index)) for name, index in selection), text_columns
        )

    def get_column(self, index: int) -> Any:
        return self.data.iloc[:, index]

    def _get_column_values(self, index: int) -> Any:
        # Making a Series of each column of a wide frame takes longer than the search.
        values = getattr(self.data, "_get_column_array", self.get_column)(index)
        if isinstance(values, pd.Categorical):
            return values
        return np.asarray(values) if _is_numpy_numeric(values.dtype) else self.get_column(index)


class PolarsSource(Source):
    def add_columns(
        self, builder: TableBuilder, selection: ColumnSelection, text_columns: Collection[str]
    ) -> None:
        columns = ((name, self.get_column(index)) for name, index in selection)
        _add_vectors(
            builder, ((name, _convert_polars_numeric(values)) for name, values in columns), text_columns
        )

    def get_column(self, index: int) -> Any:
        return self.data.to_series(index)


class TableSource(Source):
    def add_columns(
        self, builder: TableBuilder, selection: ColumnSelection, text_columns: Collection[str]
    ) -> None:
        if any(name != self.names[index] for name, index in selection):
            raise DataError("a Table is matched by name, but the model was fitted to columns without names")
        builder.add_table_columns(self.data._native, [name for name, _ in selection])

    def get_column(self, index: int) -> Any:
        return self.data[self.names[index]]


def create_source(X: Any) -> Source:
    """The source for `X`, which must have two dimensions."""
    if isinstance(X, Table):
        return TableSource(X, X.columns)
    if isinstance(X, pd.DataFrame):
        return PandasSource(X, X.columns.tolist())
    if _is_polars(X, "DataFrame"):
        return PolarsSource(X, X.columns)
    matrix = X if scipy.sparse.issparse(X) else _to_array(X)
    if matrix.ndim == 0:
        raise DataError(f"X must be an array, a data frame, a Table or a path, not a {type(X).__name__}")
    if matrix.ndim != 2:
        raise DataError(
            f"X must have rows and columns, but its shape is {matrix.shape}. Reshape your data with "
            "reshape(-1, 1) if it is one column, or with reshape(1, -1) if it is one row"
        )
    return ArraySource(matrix) if isinstance(matrix, np.ndarray) else SparseSource(matrix)


def to_vector(values: Any) -> Any:
    """`values` as a Series of either library, or else as an array."""
    return values if isinstance(values, pd.Series) or _is_polars(values, "Series") else _to_array(values)


def add_vector(builder: TableBuilder, name: str, values: Any, as_text: bool = False) -> None:
    """Adds a Series or a one-dimensional array of any type."""
    if _is_polars(values, "Series") and not isinstance(values := _convert_polars_numeric(values), np.ndarray):
        return _add_polars(builder, name, values, as_text)
    dtype = values.dtype
    _reject_complex(dtype)
    if _is_numpy_numeric(dtype):
        numbers = np.asarray(values)
    elif dtype.kind == "m":
        numbers = np.asarray(values / np.timedelta64(1, "D"))
    elif isinstance(values, pd.Categorical):
        return _add_labels(builder, name, values.codes, values.categories, as_text, is_categorical=True)
    elif dtype.kind in "biuf" or pd.api.types.infer_dtype(values) in _NUMERIC_INFERRED_TYPES:
        numbers = pd.Series(values).to_numpy(np.float64, na_value=np.nan)
    else:
        try:
            codes, levels = pd.factorize(values)
        except TypeError as error:
            raise TypeError(
                f"column `{name}`: each cell of the argument must be a string or a number"
            ) from error
        return _add_labels(builder, name, codes, levels, as_text, is_categorical=dtype.name == "category")
    _add_matrix(builder, numbers[:, None], [(name, 0)])


def _add_labels(
    builder: TableBuilder, name: str, codes: Any, levels: Any, as_text: bool, is_categorical: bool
) -> None:
    # NumPy would list dates as integers, and pandas is slow to give its labels one by one.
    level_values = levels if isinstance(levels, np.ndarray) else levels.tolist()
    labels = [level.decode() if isinstance(level, bytes) else str(level) for level in level_values]
    # The cast turns pandas' missing code, -1, into the library's.
    builder.add_labels(name, codes.astype(np.uint32), labels, as_text, is_categorical)


def _add_polars(builder: TableBuilder, name: str, values: Any, as_text: bool) -> None:
    polars = sys.modules["polars"]
    if values.dtype.is_nested() or values.dtype == polars.Object:
        raise DataError(f"column `{name}` has the type {values.dtype}, but needs numbers or labels")
    labels = values.cast(polars.String)
    levels = labels.drop_nulls().unique().to_list()
    codes = labels.cast(polars.Enum(levels)).to_physical().cast(polars.Int64).fill_null(-1).to_numpy()
    is_categorical = values.dtype in (polars.Categorical, polars.Enum)
    builder.add_labels(name, codes.astype(np.uint32), levels, as_text, is_categorical)


def _convert_polars_numeric(values: Any) -> Any:
    """A Polars Series of numbers or durations as an array. Any other stays as it is."""
    polars, dtype = sys.modules["polars"], values.dtype
    if dtype.is_numeric() or dtype in (polars.Boolean, polars.Null):
        has_numpy_dtype = not dtype.is_decimal() and dtype != polars.Null and "128" not in str(dtype)
        return (
            values if has_numpy_dtype and not values.has_nulls() else values.cast(polars.Float64)
        ).to_numpy()
    return values.to_numpy() if dtype == polars.Duration else values


def _add_matrix(builder: TableBuilder, matrix: NDArray[Any], selection: ColumnSelection) -> None:
    dtype = _get_zero_copy_dtype(matrix)
    if dtype is None:
        matrix, dtype = matrix[:, [index for _, index in selection]].astype(np.float64), "f8"
        selection = [(name, index) for index, (name, _) in enumerate(selection)]
    builder.add_matrix(matrix.view(dtype), selection, dtype)


def _add_vectors(
    builder: TableBuilder, columns: Iterable[tuple[str, Any]], text_columns: Collection[str]
) -> None:
    """Adds consecutive `columns` of one numeric dtype in batches, which are converted in parallel."""
    for dtype, group in groupby(columns, lambda column: _get_zero_copy_dtype(column[1])):
        while batch := list(islice(group, _BATCH_SIZE)):
            if dtype is not None:
                builder.add_vectors(
                    [name for name, _ in batch], [values.view(dtype) for _, values in batch], dtype
                )
                continue
            for name, values in batch:
                add_vector(builder, name, values, name in text_columns)


def _get_zero_copy_dtype(values: Any) -> str | None:
    """The dtype under which the library can read `values` without a copy, if there is one."""
    return (
        _ZERO_COPY_DTYPES.get(values.dtype)
        if isinstance(values, np.ndarray) and values.flags.aligned
        else None
    )


def _is_numpy_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _to_array(data: Any) -> NDArray[Any]:
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan if data.dtype.kind in "biuf" else None, data.data)  # type: ignore[arg-type]
    array = np.asarray(data)
    # NumPy would convert the numbers and NaNs of a mixed list to strings.
    return np.asarray(data, object) if isinstance(data, list) and array.dtype.kind == "U" else array


def _reject_complex(dtype: Any) -> None:
    if dtype.kind == "c":
        raise DataError("Complex data not supported")


def _is_polars(data: object, type_name: str) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(data, getattr(polars, type_name))
