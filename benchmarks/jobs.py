"""What is timed of a case in Python: ours, and the same job as a peer's user would write it."""

import functools
import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.cases import OF_SCORES, Case, Peer
from benchmarks.tables import in_container, text_positions

Job = Callable[[], object]


def our_component(case: Case, needs_encoding: bool = False, seed: int = 0) -> Any:
    import imbcore

    if case.kind == "metric":
        return imbcore.metric(case.spec)
    if case.kind == "learner":
        if needs_encoding or case.sampler:
            return imbcore.Pipeline(sampler=case.sampler, learner=case.spec, calibrate=False, random_state=seed)
        return imbcore.learner(case.spec, random_state=seed)
    if case.kind == "selector":
        return imbcore.sampler("smote", selector=case.spec, random_state=seed)
    return imbcore.sampler(case.spec, random_state=seed)


def our_job(case: Case, frame: Any, labels: Any, container: str) -> Job:
    if case.kind == "encoder":
        return functools.partial(_encoded, case.spec, *in_container(frame, labels, container))
    component = our_component(case, needs_encoding=bool(text_positions(frame)))
    if case.kind == "metric":
        return functools.partial(component.compute, *_predictions(case, frame, labels, container))
    X, y = in_container(frame, labels, container)
    return (lambda: component.fit(X, y).predict(X)) if case.kind == "learner" else lambda: component.fit_resample(X, y)


def _encoded(spec: str, X: Any, y: Any) -> Any:
    import imbcore

    data = imbcore.Dataset(X, y)
    chosen = imbcore.Pipeline(encoder=spec).encoder_choice(data.as_table()).assigned_to(data.typed)
    return chosen.learn_and_encode(data.typed, data.y, None, [])


def peer_job(
    case: Case, peer: Peer, frame: Any, labels: Any, container: str, n_jobs: int, is_encoding_free: bool = False
) -> Job:
    if case.kind == "metric":
        function = pkgutil.resolve_name(peer.path)
        return functools.partial(function, *_predictions(case, frame, labels, container), **peer.params)
    X, y = in_container(frame, labels, container)
    if case.kind == "encoder":
        return lambda: _encoder(frame).fit_transform(X)
    if case.kind == "learner":
        model = peer_model(peer, frame, n_jobs)
        return lambda: model.fit(X, y).predict(X)
    encode, resample = peer_resampler(peer, frame, n_jobs)
    return functools.partial(resample, encode(X), y) if is_encoding_free else lambda: resample(encode(X), y)


def peer_model(peer: Peer, frame: Any, n_jobs: int = -1) -> Any:
    from sklearn.pipeline import make_pipeline

    return make_pipeline(_encoder(frame), peer.build(n_jobs)) if text_positions(frame) else peer.build(n_jobs)


def peer_resampler(peer: Peer, frame: Any, n_jobs: int = -1, seed: int = 0) -> tuple[Any, Any]:
    """Functions that encode a table and resample it. Random samplers take text as it is, and SMOTE has forms for it."""
    text = text_positions(frame)
    takes_text = peer.path.endswith(".SMOTE") or ("Random" in peer.path and not peer.params)
    if text and peer.path.endswith(".SMOTE"):
        is_all_text = len(text) == frame.shape[1]
        peer = Peer(f"{peer.path}N") if is_all_text else Peer(f"{peer.path}NC", categorical_features=text)
    sampler = peer.build(n_jobs, seed)

    def resample(X: Any, y: Any) -> tuple[Any, Any]:
        if not peer.path.startswith("smote_variants"):
            return sampler.fit_resample(X, y)
        rows, labels = sampler.sample(np.asarray(X), np.asarray(y))  # It knows no data frames.
        return (rows, labels) if isinstance(X, np.ndarray) else (type(X)(rows), type(y)(labels))

    return _encoder(frame).fit_transform if text and not takes_text else lambda X: X, resample


def _encoder(frame: Any) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer((one_hot, text_positions(frame)), remainder=StandardScaler())


def _predictions(case: Case, frame: Any, labels: Any, container: str) -> list[Any]:
    """The truth and a model's guesses. Beside a mixed table they are words, where the peer takes those as they are."""
    scores = 1 / (1 + np.exp(-frame.iloc[:, 0].to_numpy() - labels))
    columns = [labels, scores if case.spec in OF_SCORES else (scores > 0.7).astype(int)]
    if text_positions(frame) and case.spec in ("accuracy", "balanced-accuracy", "mcc", "g-mean", "min-sensitivity"):
        columns = [np.array(["no", "yes"])[column] for column in columns]
    return [in_container(frame[:0], column, container)[1] for column in columns]
