"""Short Boolean rules that explain a response, and polynomial networks, grown in GMDH layers."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._messages import BoolgrowError, DataError, ModelFileError, Notice, OptionError, RuleError
from ._native import __version__

if TYPE_CHECKING:
    from ._analyses import cross_validate, permutation_test, scan, simulate
    from ._gmdh import GMDHClassifier, GMDHRegressor
    from ._loading import load
    from ._logic import LogicClassifier, LogicRegressor, LogicSurvival, RuleFeatures
    from ._table import File, Table, read

__all__ = [
    "BoolgrowError",
    "DataError",
    "File",
    "GMDHClassifier",
    "GMDHRegressor",
    "LogicClassifier",
    "LogicRegressor",
    "LogicSurvival",
    "ModelFileError",
    "Notice",
    "OptionError",
    "RuleError",
    "RuleFeatures",
    "Table",
    "__version__",
    "cross_validate",
    "load",
    "permutation_test",
    "read",
    "scan",
    "simulate",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The command starts through this package, and must not wait for pandas and scikit-learn.
        for module in ("._table", "._analyses", "._logic", "._gmdh", "._loading") if name in __all__ else ():
            if attribute := getattr(import_module(module, __name__), name, None):
                globals()[name] = attribute
                return attribute
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
