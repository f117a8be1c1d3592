"""The base classes of the estimators: input conversion, prediction, printing and saving."""

import base64
import html
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from . import _native
from ._dataset import Dataset, build_dataset, create_builder, to_file, validate_vector
from ._execution import DaskExecutor, LocalExecutor, create_executor
from ._messages import DataError
from ._options import Options, encode_json, translate_options
from ._sources import add_vector, create_source
from ._table import StrPath, Table

if TYPE_CHECKING:
    from distributed import Client

EstimatorT = TypeVar("EstimatorT", bound="Estimator")
FloatArray: TypeAlias = NDArray[np.float64]
#: One column or several, each by name or index.
Columns: TypeAlias = str | int | Sequence[str | int]

# The maximum number of rule diagrams in the output of a notebook cell.
_MAX_DIAGRAM_COUNT = 6


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):
    """The base of every estimator. A parameter that is None takes the library's default."""

    exclude: Columns | None = None
    categorical: Columns | None = None
    folds: int | None = None
    keep: int | None = None
    train_rows: int | None = None
    random_state: int | np.random.RandomState | np.random.Generator | None = None
    n_jobs: int | None = None

    def _build_options(self, y: Any) -> Options:
        """The library's options for a fit to `y`."""
        return translate_options(
            {field.name: getattr(self, field.name) for field in fields(self)} | {"target": y}
        )

    def _get_response_kind(self, dataset: Dataset, executor: LocalExecutor | DaskExecutor) -> str | None:
        """The kind of response that the class models, from which the library selects the family."""
        return None

    def _train(
        self, executor: LocalExecutor | DaskExecutor, options: Options, client: "Client | None"
    ) -> _native.Model:
        raise NotImplementedError

    def _fit(
        self: EstimatorT, X: Any, y: Any, sample_weight: Any, client: "Client | None" = None
    ) -> EstimatorT:
        if y is None and not isinstance(X, Table) and not to_file(X):
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        is_classifier = isinstance(self, Classifier)
        dataset = build_dataset(
            X, self._build_options(y) | translate_options({"sample_weight": sample_weight}), is_classifier
        )
        with create_executor(dataset, client) as executor:
            if "family" not in dataset.options and (kind := self._get_response_kind(dataset, executor)):
                dataset.options["family"] = _native.select_family(
                    encode_json(kind), encode_json(dataset.options)
                )
            model = self._train(executor, dataset.options, client)
            columns = dataset.columns or executor.call(_native.Table.get_predictor_names)
        response = json.loads(model.get_response_json())
        time = None if response["family"] == "poisson" else response.get("time")
        response_columns = {response["target"], response.get("weights"), time}
        self._set_fitted_model(
            model,
            [name for name in columns if name not in response_columns],
            dataset.has_names,
            dataset.classes,
        )
        return self

    def _set_fitted_model(
        self, model: _native.Model, features: list[str] | None, has_names: bool, classes: Any = None
    ) -> None:
        """Stores `model`. `features` names the columns of X in order, if they are known."""
        self._model, self._features, self._named = model, features, has_names
        if hasattr(self, "feature_names_in_"):
            delattr(self, "feature_names_in_")
        if features is not None:
            self.n_features_in_ = len(features)
            if has_names:
                self.feature_names_in_ = np.array(features, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _get_fitted_model(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call `fit` first.")
        return self._model

    def _build_table(
        self, X: Any, extra_columns: Sequence[str] = (), vectors: dict[str, Any] | None = None
    ) -> _native.Table:
        """A table of the columns of `X` that the model reads, its `extra_columns`, and `vectors`."""
        model, vectors = self._get_fitted_model(), vectors or {}
        required = dict.fromkeys(extra_columns, False) | model.get_required_columns()
        if file := to_file(X):
            X = Table(file._read({"only": list(extra_columns)}, model))
        if isinstance(X, Table) and self._named and not vectors:
            return X._native
        source = create_source(X)
        names = source.names if source.has_names and self._named else self._features
        if names is None:
            raise DataError(
                "a loaded model finds its columns by name; pass a frame, or `load` with `feature_names`"
            )
        if len(names) != len(source.names):
            raise DataError(
                f"X has {len(source.names)} features, but {type(self).__name__} is expecting {len(names)} "
                "features as input"
            )
        selection = [
            (name, index) for index, name in enumerate(names) if name in required and name not in vectors
        ]
        builder = create_builder(source.row_count, {"threads": self._get_thread_count()})
        source.add_columns(builder, selection, [name for name, is_text in required.items() if is_text])
        for name, values in vectors.items():
            add_vector(builder, name, validate_vector(values, name, source.row_count))
        return builder.finish()

    def _get_thread_count(self) -> int | None:
        threads: int | None = translate_options({"n_jobs": self.n_jobs}).get("threads")
        return threads

    def _predict(self, X: Any, horizon: int | None = None) -> tuple[NDArray[Any], list[FloatArray]]:
        return self._get_fitted_model().predict(self._build_table(X), self._get_thread_count(), horizon)

    def _get_response_vectors(self, y: Any) -> dict[str, Any]:
        """The vectors in `y`, by the names that they had in training."""
        return (
            {}
            if y is None or isinstance(y, str)
            else {json.loads(self._get_fitted_model().get_response_json())["target"]: y}
        )

    def _get_response_columns(self) -> list[str]:
        response = json.loads(self._get_fitted_model().get_response_json())
        return [response[part] for part in ("target", "time", "strata", "weights") if part in response]

    @property
    def model_(self) -> dict[str, Any]:
        """Everything in the model file, such as `coverage`, `notices` and the bags' `ensemble`."""
        model: dict[str, Any] = json.loads(self._get_fitted_model().to_json())
        return model

    @property
    def feature_importances_(self) -> FloatArray:
        """Each column's fraction of the variance in the predictions, in the order of X.

        A model that was loaded without `feature_names` has one for each of its `inputs_`.
        """
        importances = self._get_fitted_model().compute_importances()
        return np.array([importances.get(name, 0.0) for name in self._features or self.inputs_])

    @property
    def inputs_(self) -> list[str]:
        """The columns that predictions need."""
        return list(self._get_fitted_model().get_required_columns())

    def save(self, path: StrPath) -> None:
        """Writes the model file, which `load` and the command both read. The write is atomic."""
        self._get_fitted_model().save(path)

    def export(self, notation: str) -> str:
        """The model as "sql", "python" or "r" code that predicts, as "dnf" rules, or as a "dot" graph."""
        return self._get_fitted_model().export(encode_json(notation))

    def report(self, X: Any = None, y: Any = None) -> str:
        """One self-contained HTML page. With data, it also shows how well they are predicted."""
        table = (
            None
            if X is None
            else self._build_table(X, self._get_response_columns(), self._get_response_vectors(y))
        )
        return self._get_fitted_model().create_report(table)[0]

    def __str__(self) -> str:
        return self._model.format_text().rstrip() if self.__sklearn_is_fitted__() else repr(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        if not self.__sklearn_is_fitted__():
            from sklearn.utils import estimator_html_repr

            return str(estimator_html_repr(self))
        figures = [
            svg for name, svg in self._model.create_report(None)[1] if name.startswith(("rule-", "network"))
        ]
        images = (
            '<img alt="A diagram of the model" style="vertical-align: top; max-width: 100%" '
            f'src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'
            for svg in figures[:_MAX_DIAGRAM_COUNT]
        )
        return f"<div><pre>{html.escape(str(self))}</pre>{' '.join(images)}</div>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self._repr_html_()}


class Classifier(ClassifierMixin, Estimator):
    """Predicts the caller's class values. The library stores them as labels, with the positive one last."""

    def _set_fitted_model(
        self, model: _native.Model, features: list[str] | None, has_names: bool, classes: Any = None
    ) -> None:
        super()._set_fitted_model(model, features, has_names)
        self.classes_ = np.unique(_parse_labels(model.get_class_labels())) if classes is None else classes

    def _get_response_kind(self, dataset: Dataset, executor: LocalExecutor | DaskExecutor) -> str | None:
        return "two_classes" if _has_two_classes(dataset, executor) else "many_classes"

    def _get_class_indices(self) -> NDArray[np.intp]:
        """The index in `classes_` of each of the model's labels."""
        labels = self._get_fitted_model().get_class_labels()
        indices = {str(value): index for index, value in enumerate(self.classes_)}
        if all(label in indices for label in labels):
            return np.array([indices[label] for label in labels])
        return np.searchsorted(self.classes_, _parse_labels(labels))

    @property
    def positive_(self) -> Any:
        """Of two classes, the one whose log odds are modelled. With more, None."""
        return (
            self.classes_[self._get_class_indices()[1]]
            if len(self._get_fitted_model().get_class_labels()) == 2
            else None
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        codes, probabilities = self._predict(X)
        _require_probabilities(probabilities)
        classes: NDArray[Any] = self.classes_[self._get_class_indices()].take(codes)
        return classes

    def predict_proba(self, X: Any) -> FloatArray:
        """The probability of each of `classes_` in each row."""
        codes, probabilities = self._predict(X)
        _require_probabilities(probabilities)
        by_class = np.zeros((len(self.classes_), len(codes)))
        for index, column in zip(self._get_class_indices(), probabilities, strict=False):
            by_class[index] = column
        return by_class.T


def _require_probabilities(probabilities: list[FloatArray]) -> None:
    if not probabilities:
        raise DataError("a model of matched `strata` has no probabilities or classes; use `predict_odds`")


def _has_two_classes(dataset: Dataset, executor: LocalExecutor | DaskExecutor) -> bool:
    if dataset.classes is not None:
        return len(dataset.classes) <= 2
    return "target" in dataset.options and executor.call(_count_values, dataset.options["target"]) <= 2


def _count_values(table: _native.Table, name: str) -> int:
    return int(Table(table)[name].nunique())


def _parse_labels(labels: list[str]) -> NDArray[Any]:
    """The `labels` of a model file, with the type that pandas would infer for them."""
    if set(labels) == {"False", "True"}:
        return np.array([label == "True" for label in labels])
    for number_type in (int, float):
        try:
            numbers = np.array([number_type(label) for label in labels])
        except ValueError:
            continue
        if len(set(numbers)) == len(labels):
            return numbers
    return np.array(labels, dtype=object)
