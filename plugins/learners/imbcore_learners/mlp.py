from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import spans
from imbcore.constraints import one_of, real, sequence_of, whole
from imbcore_learners.base import ClassWeighted, in_single_precision, scikit_learn_fit
from imbcore_learners.outliers import clip_outliers

ROWS_PER_TASK = 1 << 11


@component("mlp")
class MLP(ClassWeighted):
    """A multi-layer perceptron: scikit-learn's, trained in single precision and kept as `estimator_`."""

    accepts_sparse: ClassVar[bool] = True
    stored_types: ClassVar[Sequence[str]] = tuple(
        f"sklearn.neural_network._stochastic_optimizers.{name}Optimizer" for name in ("Adam", "SGD")
    )
    check_params: ClassVar[Mapping[str, Any]] = {"hidden_layer_sizes": 8, "max_iter": 30, "learning_rate_init": 0.05}
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("Batches are of rows, whatever they weigh.")

    hidden_layer_sizes: Any = param(100, whole() | sequence_of(whole()), "The units in each hidden layer.")
    activation: str = param("relu", one_of("relu", "tanh", "logistic", "identity"), "The hidden units' function.")
    solver: str = param("adam", one_of("adam", "lbfgs", "sgd"), "The optimiser.")
    alpha: float = param(1e-4, real(at_least=0), "The penalty on weights.")
    learning_rate_init: float = param(1e-3, real(above=0), "The first step size.")
    max_iter: int = param(200, whole(), "The most passes over the rows.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        from sklearn.neural_network import MLPClassifier

        params = self.get_params(deep=False) | {"random_state": int(rng.integers(2**31))}
        del params["class_weight"]
        features = in_single_precision(clip_outliers(data.features))
        with scikit_learn_fit(self):
            self.estimator_ = MLPClassifier(**params).fit(features, data.y, self.weights_if_any(data))
        self.n_iter_ = self.estimator_.n_iter_

    def scores(self, features: Matrix) -> Array:
        tasks = spans(features.shape[0], ROWS_PER_TASK)
        return np.concatenate(imbcore.parallel_map(lambda rows: self.estimator_.predict_proba(features[rows]), tasks))
