import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

import imbcore
from imbcore.data import is_free_text
from imbcore.testing import cases
from imbcore_encoders.dual_logistic import fit_logistic
from imbcore_encoders.embedding import Embedding
from imbcore_encoders.terms import PIECES, WORDS, Terms

TOPICS = [["delivery", "parcel", "courier", "door", "box"], ["refund", "charged", "twice", "bank", "invoice"]]
FILLERS = ["the", "my", "was", "please", "today", "again", "and", "hello", "order", "it"]


def remarks(n_rows=400, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < 0.2).astype(int)
    texts = [" ".join(rng.permutation([*rng.choice(TOPICS[code], 3), *rng.choice(FILLERS, 4)])) for code in y]
    return pl.DataFrame({"remark": texts}), y


@given(st.lists(st.text("abc é!", min_size=1).filter(str.strip), min_size=1, max_size=8))
def test_terms_are_those_of_scikit_learns_tfidf(texts):
    terms, matrix = Terms.learn(texts, np.full(len(texts), 2))
    blocks = [TfidfVectorizer(sublinear_tf=True, **kind).fit(texts * 2).transform(texts) for kind in (WORDS, PIECES)]
    np.testing.assert_allclose(matrix.toarray(), sparse.hstack(blocks).toarray() / np.sqrt(2), atol=1e-5)
    np.testing.assert_allclose(terms.matrix(texts).toarray(), matrix.toarray(), atol=1e-6)


@given(seed=st.integers(0, 1000), scale=st.sampled_from([0.1, 1.0, 30.0]), offset=st.floats(-6, 2))
def test_the_dual_solver_reaches_the_point_where_the_loss_has_no_slope(seed, scale, offset):
    rng = np.random.default_rng(seed)
    matrix = sparse.csr_array(rng.normal(size=(20, 200)) * (rng.random((20, 200)) < 0.1) / 5, dtype=np.float32)
    totals = scale * rng.integers(0, 4, 20)
    hits = totals * rng.integers(0, 3, 20) / 2
    coefficients = fit_logistic(matrix, hits, totals, offset, tolerance=1e-9)
    residuals = hits - totals * special.expit(offset + matrix @ coefficients)
    np.testing.assert_allclose(coefficients, matrix.T @ residuals, atol=1e-3)


@pytest.mark.parametrize(
    ("values", "is_text"),
    [
        ([f"the parcel, number {n}, came late!" for n in range(99)], True),
        ([f"配達がとても遅かったです{n}" for n in range(99)], True),
        (["no comment"] * 300 + [f"it came on day {n} and was wet" for n in range(40)], True),
        ([f"it came on day {n % 30} and was wet" for n in range(300)], True),
        ([""] * 99 + [f"it came on day {n} and was wet" for n in range(8)], True),
        ([f"late,wet|box{n}" for n in range(99)], True),
        ([f"I agree with this statement to degree {n % 7}" for n in range(99)], False),
        ([f"Customer {n}" for n in range(99)], False),
        ([f"user{n}@example.org" for n in range(99)], False),
        ([f"{n:08x}-ab-cdef" for n in range(99)], False),
        ([f"senior {n % 33} data engineer" for n in range(99)], False),
    ],
)
def test_what_counts_as_free_text(values, is_text):
    levels, counts = np.unique(values, return_counts=True)
    assert is_free_text(levels.tolist(), counts) == is_text


@pytest.mark.parametrize("encoder", [None, "standard", "tfidf", "text-score"])
def test_text_is_learnt_from_and_no_training_text_is_saved(encoder, tmp_path):
    X, y = remarks()
    X = X.with_columns(noise=np.random.default_rng(1).normal(size=len(y)))
    model = imbcore.Pipeline(encoder=encoder, learner="logistic", random_state=0).fit(X[:300], y[:300])
    assert roc_auc_score(y[300:], model.decision_function(X[300:])) > 0.99
    imbcore.save(model, tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert not any(X["remark"][0].encode() in archive.read(name) for name in archive.namelist())
    np.testing.assert_allclose(
        imbcore.load(tmp_path / "model").predict_proba(X.row(0, named=True)), model.predict_proba(X)[:1]
    )


@pytest.mark.parametrize("name", imbcore.names("sampler"))
def test_every_sampler_works_on_text(name):
    X, y = remarks(200)
    sampler = imbcore.sampler(name)
    model = imbcore.Pipeline(
        sampler=sampler.set_params(**sampler.check_params), learner="tree", calibrate=False, random_state=0
    )
    assert roc_auc_score(y[150:], model.fit(X[:150], y[:150]).decision_function(X[150:])) > 0.9


@pytest.mark.parametrize("name", imbcore.names("learner"))
def test_every_learner_works_on_text(name):
    X, y = remarks(200)
    learner = imbcore.learner(name)
    model = imbcore.Pipeline(learner=learner.set_params(**learner.check_params), calibrate=False, random_state=0)
    assert roc_auc_score(y[150:], model.fit(X[:150], y[:150]).decision_function(X[150:])) > 0.9


@pytest.mark.parametrize("sampler", ["smote", "smote:categorical=vote", "adasyn", "rose"])
def test_a_new_row_takes_its_donors_text(sampler):
    X, y = remarks()
    sampler = imbcore.sampler(sampler, random_state=0)
    resampled, _ = sampler.fit_resample(X, y)
    assert sampler.is_synthetic_.any()
    assert resampled["remark"].to_list() == X["remark"].gather(sampler.sample_indices_).to_list()


def test_neighbours_share_their_words_and_a_mislabelled_text_is_cleaned_away():
    X, y = remarks()
    data = imbcore.Dataset(X, y)
    assert (y[data.space.nearest(np.arange(400), np.arange(400), 1).rows[:, 0]] == y).mean() > 0.98
    wrong = np.flatnonzero(y)[:3]
    y[wrong] = 0
    assert not np.isin(wrong, imbcore.sampler("enn").fit(X, y).sample_indices_).any()


def test_a_misspelt_title_scores_like_the_title():
    rng = np.random.default_rng(0)
    titles = [
        f"{rank} {job}" for rank in ("senior", "junior", "chief", "lead", "trainee") for job in TOPICS[0] + TOPICS[1]
    ]
    X = pl.DataFrame({"title": rng.choice(titles, 1500)})
    model = imbcore.Pipeline(learner="logistic", random_state=0).fit(X, X["title"].str.starts_with("chief"))
    with pytest.warns(imbcore.Notice, match="not seen"):
        scores = model.decision_function([{"title": "chiefs courrier"}, {"title": "seniors courrier"}])
    assert scores[0] > 0 > scores[1]


def test_the_command_line_shows_and_learns_text(cli, tmp_path):
    X, y = remarks()
    mails = [f"person{row}@{'spam' if code else 'work'}.example" for row, code in enumerate(y)]
    X.with_columns(mail=pl.Series(mails), y=y).write_csv(tmp_path / "data.csv")
    findings = cli.json("inspect", "data.csv")
    assert (findings["columns"], findings["encodings"]) == ({"remark": "text"}, {"remark": ["text-score"]})
    assert cli.json("inspect", "data.csv", "--text", "mail", "--encoder", "tfidf")["encodings"]["mail"] == ["tfidf"]
    options = "--text", "mail", "--drop", "remark", "--learner", "logistic"
    assert cli.json("pipeline", "data.csv", *options)["metrics"]["roc-auc"]["mean"] > 0.99
    cli("pipeline", "data.csv", "--learner", "logistic", "--save", "model.imb")
    result = cli("predict", "model.imb", "data.csv", "--output", "scored.csv")
    assert "trained on" in result.stderr
    assert "not seen" not in result.stderr
    assert "remark" not in pl.read_csv(tmp_path / "scored.csv")
    assert cli.json("inspect", "data.csv", "--keep", "mail")["columns"]["mail"] == "text"
    assert "Choose one" in cli.error("inspect", "data.csv", "--text", "mail", "--categorical", "mail")


def test_a_name_is_learnt_from_and_goes_with_its_prediction(cli, tmp_path):
    y = np.arange(200) % 5 == 0
    names = [
        f"{'Miss' if is_rare else 'Mr'} {chr(65 + row % 26)}a{chr(97 + row // 26)}" for row, is_rare in enumerate(y)
    ]
    pl.DataFrame({"name": names, "age": np.arange(200) % 7, "y": y}).write_csv(tmp_path / "data.csv")
    result = cli.json("pipeline", "data.csv", "--learner", "logistic", "--predictions", "held-out.csv")
    assert result["metrics"]["roc-auc"]["mean"] > 0.99
    assert pl.read_csv(tmp_path / "held-out.csv")["name"].to_list() == names


def test_sentences_that_repeat_have_rates_that_a_later_table_finds():
    X, _ = remarks(60)
    rows = np.random.default_rng(0).integers(60, size=1500)
    model = imbcore.Pipeline(learner="logistic", calibrate=False).fit(X[rows], rows % 4 == 0, times=np.arange(1500))
    assert model.schema_.levels == {0: []}
    rates = model.encoder_.encode(model.schema_.read(imbcore.data.as_table(X.reverse())))[::-1, 0]
    assert ((rates > 0) == (np.arange(60) % 4 == 0)).all()


def test_sparse_terms_that_would_fill_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr("imbcore.components.learner.DENSE_COPIES", 10**9)
    with pytest.raises(imbcore.ImbcoreError, match="takes sparse ones"):
        imbcore.Pipeline(encoder="tfidf", learner="boosting").fit(*remarks())


def test_a_column_of_numbers_cannot_be_named_as_text():
    with pytest.raises(imbcore.ImbcoreError, match="'age' is named as text"):
        imbcore.Pipeline(text=["age"]).fit(pl.DataFrame({"age": [1, 2, 3, 4]}), [0, 1, 0, 1])


class TestEmbedding:
    small = "sentence-transformers/all-MiniLM-L6-v2"

    @pytest.fixture(autouse=True)
    def _needs_the_extra(self):
        pytest.importorskip("sentence_transformers")

    def test_words_that_training_never_saw_count_by_their_meaning(self, tmp_path):
        X, y = remarks(150)
        model = imbcore.Pipeline(encoder=f"embedding:model={self.small}", learner="logistic", random_state=0).fit(X, y)
        imbcore.save(model, tmp_path / "model")
        later = [{"remark": "I want money reimbursed for a duplicate payment"}, {"remark": "A package never arrived"}]
        assert imbcore.load(tmp_path / "model").predict(later).tolist() == [1, 0]
        model.encoder_.probe_ = -model.encoder_.probe_
        with pytest.raises(imbcore.ImbcoreError, match="changed since training"):
            model.predict(later)

    def test_it_conforms(self, monkeypatch):
        monkeypatch.setattr(Embedding, "exemptions", {})
        checks = cases(Embedding(model=self.small))
        assert "saving" in [case.name for case in checks]
        for case in checks:
            case.run()

    def test_a_folder_that_holds_no_model_is_named(self, tmp_path):
        with pytest.raises(imbcore.ImbcoreError, match="Cannot load the embedding model"):
            imbcore.Pipeline(encoder=Embedding(model=str(tmp_path))).fit(*remarks(50))


def test_a_method_of_compare_may_name_an_encoder():
    from imbcore_compare.methods import parse_method

    method = parse_method("smote+tfidf+logistic")
    assert (method.model.method, method.options[:2]) == ("smote + tfidf + logistic", ("--encoder", "tfidf"))


def test_curled_quotes_and_long_dashes_are_the_plain_ones():
    terms, plain = Terms.learn(['it\'s "fine" - really'], np.array([2]))
    curled = terms.matrix(["It\u2019s \u201cfine\u201d \u2014 really"])
    np.testing.assert_allclose(curled.toarray(), plain.toarray(), rtol=1e-6)
