"""Checks of encoders."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.metrics import roc_auc_score

from imbcore.arrays import Array
from imbcore.components.encoder import Encoder
from imbcore.data.dataset import Dataset
from imbcore.data.tables import as_table
from imbcore.pipeline.model import Pipeline
from imbcore.pipeline.tuning import training_of
from imbcore.testing.cases import check, expect
from imbcore.testing.data import frame_with_text
from imbcore.testing.probes import Centroid, Halfway
from imbcore.testing.runs import encoded_by, expect_linear_memory, reloaded


def features_of(model: Pipeline, X: Any) -> Array:
    features = model.encoder_.encode(model.schema_.read(as_table(X)))
    return np.asarray(features.toarray() if sparse.issparse(features) else features)


@check(Encoder)
def named_features(encoder: Encoder) -> None:
    """Each feature has a name of its own, and names the column that it is made of."""
    frame, y = frame_with_text()
    model = encoded_by(encoder, frame, y)
    names, columns = zip(*model.features(), strict=True)
    expect(len(names) == features_of(model, frame).shape[1], "there is not one name for each feature")
    expect(len(set(names)) == len(names), "two features have the same name")
    expect(set(columns) <= {*frame.columns, None}, "a feature names a column that there is not")


@check(Encoder)
def later_rows(encoder: Encoder) -> None:
    """Later rows may have unseen levels, and gaps where the training rows had none. Their features are finite too."""
    frame, y = frame_with_text()
    unseen = frame.head(2).with_columns(
        colour=pl.lit("violet"), grade=pl.lit("z"), remark=pl.lit("Ωμέγα"), single=pl.lit(-1e6)
    )
    model = encoded_by(encoder, frame, y)
    for later in (unseen, frame.clear(2)):
        expect(np.isfinite(features_of(model, later)).all(), "some features are not finite")


@check(Encoder)
def rows_alone(encoder: Encoder) -> None:
    """A row's features do not depend on the rows that come with it. Compute statistics when learning, and keep them."""
    frame, y = frame_with_text()
    model = encoded_by(encoder, frame, y)
    alone = np.vstack([features_of(model, frame[row]) for row in range(5)])
    expect(np.allclose(alone, features_of(model, frame)[:5]), "a row gets other features when it comes alone")


@check(Encoder)
def own_label(encoder: Encoder) -> None:
    """No training row's features give its own label away. An encoder that reads `y` sets `uses_labels = True`."""
    rng, n_rows = np.random.default_rng(0), 1200
    codes, y = rng.permutation(n_rows) // 2, rng.random(n_rows) < 0.3
    columns = {
        "number": codes,
        "level": [f"level {code}" for code in codes],
        "remark": [f"see case {code}" for code in codes],
        "date": codes.astype("M8[D]"),
    }
    frame = pl.DataFrame(columns | {"duration": codes.astype("m8[ms]"), "noise": rng.normal(size=n_rows)})
    model = Pipeline(encoder=encoder, keep="all", text=["remark"])
    data: Dataset = training_of(model, model.dataset(frame, y)).data
    features = data.features.toarray() if sparse.issparse(data.features) else data.features
    auc = max(abs(roc_auc_score(y, feature) - 0.5) for feature in features.T[:200]) + 0.5
    expect(auc < 0.62, f"on pure noise, one feature of the training rows has an AUC of {auc:.2f}")


@check(Encoder)
def new_rows(encoder: Encoder) -> None:
    """A sampler's new rows are encoded like any others, although their values lie between those seen in learning."""
    frame, y = frame_with_text()
    model = Pipeline(sampler=Halfway(), encoder=encoder, learner=Centroid(), keep="all", random_state=0).fit(frame, y)
    expect(np.isfinite(model.predict_proba(frame)).all(), "the probabilities are not finite")


@check(Encoder)
def saving(encoder: Encoder) -> None:
    """A loaded model makes the same features. Keep what is learnt in arrays, numbers, text, lists and dicts.

    Declare a class of your own in `stored_records`, and another library's in `stored_types`.
    """
    frame, y = frame_with_text()
    model = encoded_by(encoder, frame, y)
    loaded = reloaded(model, encoder)
    expect(np.array_equal(features_of(loaded, frame), features_of(model, frame)), "the loaded model's features differ")


@check(Encoder)
def memory(encoder: Encoder) -> None:
    """Memory is linear in the rows, even if a category has thousands of levels. Cap them, or return a sparse matrix."""
    expect_linear_memory(lambda X, y: encoded_by(encoder, X.with_columns(town="town " + X["town"]), y))
