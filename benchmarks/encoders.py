"""The encoders of many levels and of text, beside the steps that do their job in another library.

    python -m benchmarks.encoders DATA

Each side learns from a column of a table in rich/, and encodes its training rows, out of fold where it uses labels.
"""

import importlib.util
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import best_seconds, load_csv, parser_for, print_table

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def target_encoder(X: Any, y: Any) -> Any:
    from sklearn.preprocessing import TargetEncoder

    return TargetEncoder().fit_transform(X, y)


def vectorisers(X: Any, y: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union

    from imbcore_encoders.terms import PIECES, WORDS

    both = make_union(*(TfidfVectorizer(min_df=2, sublinear_tf=True, **kind) for kind in (WORDS, PIECES)))
    return both.fit_transform(X.iloc[:, 0])


def stacked_logistic(X: Any, y: Any) -> Any:
    """With one penalty, where ours tries several."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    terms, model = vectorisers(X, y), LogisticRegression(C=5, solver="liblinear", dual=True, tol=0.1)
    return cross_val_predict(model, terms, y, method="decision_function"), model.fit(terms, y)


def sentence_transformer(X: Any, y: Any) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(SMALL_MODEL).encode(X.iloc[:, 0].tolist())


PEERS = {
    "rates": ("rates:max_paired=0", target_encoder),
    "tfidf": ("tfidf", vectorisers),
    "text-score": ("text-score", stacked_logistic),
    "embedding": (f"embedding:model={SMALL_MODEL}", sentence_transformer),
}
"""By encoder, our spec and the peer."""


def ours(spec: str, X: Any, y: Any) -> Any:
    import imbcore
    from imbcore_encoders import embedding

    embedding._loaded.cache_clear()  # Or it would remember the texts of the last run.
    data = imbcore.Dataset(X, y)
    return imbcore.encoder(spec).learn_and_encode(data.typed, data.y, None, [])


def rows(data: Path) -> Iterator[list[object]]:
    for name, (spec, peer) in PEERS.items():
        if name == "embedding" and not importlib.util.find_spec("sentence_transformers"):
            continue
        X, y = load_csv(data / "rich" / ("amazon-access.csv.gz" if name == "rates" else "airline-tweets.csv.gz"))
        X = X.astype("category") if name == "rates" else X[["text"]]
        for n_rows in (1000, len(y)):
            jobs = (
                lambda X=X[:n_rows], y=y[:n_rows], spec=spec: ours(spec, X, y),
                lambda X=X[:n_rows], y=y[:n_rows], peer=peer: peer(X, y),
            )
            own, theirs = (min(best_seconds(job) for _ in range(2)) for job in jobs)
            yield [f"`{name}`", f"{n_rows:,}", own, theirs, theirs / own]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rich/")
    warnings.simplefilter("ignore")
    print_table(["encoder", "rows", "seconds", "the peer's", "ratio"], rows(parser.parse_args().data))


if __name__ == "__main__":
    main()
