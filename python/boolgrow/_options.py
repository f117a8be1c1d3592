"""Python's keyword arguments as the library's options. The library validates them and sets the defaults."""

import json
import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._messages import OptionError

Options: TypeAlias = dict[str, Any]

#: Options that list columns.
COLUMN_LISTS = ("adjust", "spline", "exclude", "categorical")
#: Options that name one column. A vector may be given instead of the name.
SINGLE_COLUMNS = ("target", "time", "weights", "offset", "strata")

#: The library's name of each option that scikit-learn names differently.
_LIBRARY_NAMES = _native.get_library_option_names()
_LIST_OPTIONS = (*COLUMN_LISTS, "rules", "start_from", "effects", "only", "text", "na", "covar")
_POLYNOMIAL_OPTIONS = ("method", "criterion", "threshold", "degree", "lags", "difference")


def translate_options(arguments: Mapping[str, Any]) -> Options:
    """The `arguments` that are not None, under the library's names."""
    options = {
        _LIBRARY_NAMES.get(name, name): value for name, value in arguments.items() if value is not None
    }
    for name in options.keys() & _LIST_OPTIONS:
        is_scalar = isinstance(options[name], str) or not isinstance(options[name], Iterable)
        options[name] = [options[name]] if is_scalar else list(options[name])
    if isinstance(threads := options.get("threads"), Integral) and int(threads) < 0:
        options["threads"] = None if threads == -1 else max(1, (os.cpu_count() or 1) + 1 + int(threads))
    if isinstance(generator := options.get("seed"), np.random.RandomState | np.random.Generator):
        options["seed"] = int.from_bytes(generator.bytes(4), "little")
    if "positive" in options:
        options["positive"] = str(options["positive"])
    return options


def nest_polynomial_options(options: Options) -> Options:
    """`options` in the nested layout of the library's `PolyOptions`."""
    common = {name: value for name, value in options.items() if name not in _POLYNOMIAL_OPTIONS}
    return {name: options[name] for name in _POLYNOMIAL_OPTIONS if name in options} | {"common": common}


def encode_json(options: object) -> str:
    """The JSON that the native module reads."""
    return json.dumps(options, default=_to_json_value)


def _to_json_value(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise OptionError(f"an option cannot be a {type(value).__name__}")
