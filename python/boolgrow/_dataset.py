"""X, y and the options that name columns, as the one table and the options that the library takes."""

import os
import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._messages import DataError, OptionError
from ._options import COLUMN_LISTS, SINGLE_COLUMNS, Options
from ._sources import Source, TableSource, add_vector, create_source, to_vector
from ._table import File, Table

_VECTOR_NAMES = {"target": "y", "weights": "sample_weight"}


@dataclass
class Dataset:
    """Data, and options in which every column is given by its name."""

    data: _native.Table | File
    options: Options
    #: Whether the columns came with their names.
    has_names: bool = True
    #: The names of the columns of X, unless it is a table or a file, which knows its own predictors.
    columns: list[str] | None = None
    #: A classifier's classes with the caller's types, unless they come from a file.
    classes: NDArray[Any] | None = None


def to_file(X: Any) -> File | None:
    """The file that `X` names, if it names one."""
    return File(X) if isinstance(X, str | os.PathLike) else X if isinstance(X, File) else None


def build_dataset(X: Any, options: Options, is_classifier: bool = False) -> Dataset:
    """Joins `X` and the vectors in `options`. If `is_classifier`, the response keeps its exact labels."""
    options = dict(options)
    vector_options = [option for option in SINGLE_COLUMNS if not isinstance(options.get(option, ""), str)]
    vectors = {option: options.pop(option) for option in vector_options}
    if file := to_file(X):
        if not vectors:
            return Dataset(file, options)
        X = Table(file._read(options))
    if isinstance(X, Table) and not vectors:
        return Dataset(X._native, options)

    source = create_source(X)
    _check_size(source)
    for option in options.keys() & COLUMN_LISTS:
        options[option] = [_resolve_column_name(source, column) for column in options[option]]
    selection = [(name, index) for index, name in enumerate(source.names)]
    classes = vectors.get("target") if is_classifier else None
    if is_classifier and options.get("target") in source.names and not isinstance(source, TableSource):
        classes = source.get_column(selection.pop(source.names.index(options["target"]))[1])

    builder = create_builder(source.row_count, options)
    if excluded := set(options.get("exclude", ())).intersection(name for name, _ in selection):
        selection = [column for column in selection if column[0] not in excluded]
    source.add_columns(builder, selection, options.get("categorical", ()))
    for name in sorted(excluded):
        builder.add_placeholder(name)
    used_names = set(source.names)
    for option, values in vectors.items():
        options[option] = _reserve_unique_name(values, _VECTOR_NAMES.get(option, option), used_names)
        if option != "target" or not is_classifier:
            add_vector(builder, options[option], validate_vector(values, option, source.row_count))
    if classes is not None:
        classes = _add_classes(
            builder, options["target"], validate_vector(classes, "target", source.row_count)
        )
    columns = X._native.get_predictor_names() if isinstance(X, Table) else source.names
    return Dataset(builder.finish(), options, source.has_names, columns, classes)


def create_builder(row_count: int, options: Options) -> _native.TableBuilder:
    """A builder on the threads that `options` ask for. The library rejects an invalid count later."""
    threads = options.get("threads")
    return _native.TableBuilder(
        row_count, int(threads) if isinstance(threads, Integral) and int(threads) > 0 else None
    )


def validate_vector(values: Any, option: str, row_count: int) -> Any:
    """`values` as a vector of length `row_count`."""
    vector, name = to_vector(values), _VECTOR_NAMES.get(option, option)
    if option == "target" and vector.shape[1:] == (1,):
        from sklearn.exceptions import DataConversionWarning

        warning = "A column-vector y was passed when a 1d array was expected"
        warnings.warn(warning, DataConversionWarning, stacklevel=2)
        vector = vector[:, 0]
    if vector.shape != (row_count,):
        raise DataError(
            f"{name} needs one value for each of {row_count} rows, but its shape is {vector.shape}"
        )
    if option == "weights" and not np.any(np.asarray(vector) != 0):
        raise DataError("every sample_weight is zero")
    return vector


def _check_size(source: Source) -> None:
    if not source.names:
        raise DataError(f"X has 0 feature(s) (shape={source.data.shape}) while a minimum of 1 is required.")
    if source.row_count < 2:
        raise DataError(f"X has {source.row_count} sample(s) while a minimum of 2 is required.")


def _resolve_column_name(source: Source, column: Any) -> Any:
    """The name of a column that may be given by its index."""
    if not isinstance(column, Integral):
        return column
    if isinstance(column, bool) or not -len(source.names) <= int(column) < len(source.names):
        raise OptionError(f"there is no column {column}: X has {len(source.names)}, counted from 0")
    return source.names[int(column)]


def _reserve_unique_name(values: Any, default_name: str, used_names: set[str]) -> str:
    """Reserves the name of a Series, or else `default_name`, with a suffix that makes it unique."""
    series_name = getattr(values, "name", None)
    name = (
        series_name
        if isinstance(series_name, str) and series_name and series_name not in used_names
        else default_name
    )
    while name in used_names:
        name += "_"
    used_names.add(name)
    return name


def _add_classes(builder: _native.TableBuilder, name: str, values: Any) -> NDArray[Any]:
    # The order of a categorical type is ignored: scikit-learn's metrics expect sorted classes.
    codes, uniques = pd.factorize(values if isinstance(values, pd.Series) else np.asarray(values))
    classes = np.asarray(uniques)
    if classes.dtype == object:
        classes = pd.Series(classes).infer_objects().to_numpy()
    if classes.dtype.kind == "c":
        raise DataError("Complex data not supported")
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all():
        raise DataError(f"Unknown label type: continuous. `{name}` must hold classes; else use a regressor")
    order = np.argsort(classes, kind="stable")
    # The missing code, -1, indexes the last rank, which the cast turns into the library's missing code.
    ranks = np.append(np.argsort(order), -1).astype(np.uint32)
    builder.add_classes(name, ranks[codes], [str(label) for label in classes[order]])
    return classes[order]
