"""Loads a model file as the estimator of its kind and family."""

import json
from collections.abc import Sequence
from typing import Any

from . import _native
from ._estimator import Estimator
from ._gmdh import GMDHClassifier, GMDHRegressor
from ._logic import LogicClassifier, LogicRegressor, LogicSurvival
from ._table import StrPath


def load(path: StrPath, feature_names: Sequence[str] | None = None) -> Any:
    """The fitted estimator in a model file, as `save` or the command wrote it.

    It finds its columns by name. To predict from arrays too, give their columns as `feature_names`.
    A file holds the model and not the options of its search, so `clone` does not repeat that.
    """
    model = _native.read_model(path)
    family = json.loads(model.get_response_json())["family"]
    estimator: Estimator
    if model.is_polynomial():
        estimator = GMDHClassifier() if family == "binary" else GMDHRegressor()
    elif family in ("binary", "multiclass"):
        estimator = LogicClassifier()
    else:
        estimator = (LogicRegressor if family in ("linear", "poisson") else LogicSurvival)(family=family)
    estimator._set_fitted_model(model, None if feature_names is None else list(feature_names), has_names=True)
    return estimator
