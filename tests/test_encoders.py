import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from sklearn.utils.fixes import parse_version

import imbcore
from imbcore import Pipeline
from imbcore.testing.data import blobs

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")


class Rate(imbcore.ColumnEncoder):
    takes = ("categories",)
    uses_labels = True

    def learn_column(self, values, y, weights):
        self.rates_ = pd.Series(y).groupby(values).mean().to_dict()

    def encode_column(self, values):
        return {"rate": [self.rates_.get(level, 0.2) for level in values]}


@imbcore.component()
class Witness(imbcore.Learner):
    def learn(self, data, rng):
        self.data_ = data

    def scores(self, features):
        return imbcore.from_margin(features[:, 0])


@pytest.fixture
def customers(churn):
    frame = churn.to_pandas().assign(Shop=pd.Categorical(np.arange(400) % 7), Member=np.arange(400) % 3 == 0)
    frame["Remark"] = (
        np.where(frame["Churn"] == "Yes", "wants to leave, row ", "all is well, row ") + frame["CustomerID"]
    )
    return frame.drop(columns="Churn"), frame["Churn"]


def by_dtype():
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include=np.number)),
        (OneHotEncoder(handle_unknown="ignore"), ["Plan", "Shop", "Member"]),
        (TfidfVectorizer(min_df=3), "Remark"),
    )


def test_the_standard_features_name_their_columns(churn):
    model = Pipeline(learner="logistic").fit(churn.drop("Churn"), churn["Churn"])
    cycles = [f"Joined_{cycle}_{axis}" for cycle in ("year", "week") for axis in ("cos", "sin")]
    plans = ["Plan_Monthly", "Plan_One year", "Plan_Two year"]
    names = ["Tenure", "TotalCharges", "Joined", "TotalCharges_is_missing", *cycles, *plans]
    assert model.get_feature_names_out().tolist() == names
    assert [feature.column for feature in model.features()] == [name.partition("_")[0] for name in names]


def test_the_standard_encoder_agrees_with_scikit_learn(churn):
    frame = churn.select("Tenure", "TotalCharges", "Plan").to_pandas()
    model = Pipeline(learner=Witness(), calibrate=False).fit(frame, churn["Churn"])
    numbers = make_pipeline(StandardScaler(), SimpleImputer(strategy="constant", add_indicator=True))
    theirs = make_column_transformer((numbers, ["Tenure", "TotalCharges"]), (OneHotEncoder(), ["Plan"]))
    np.testing.assert_allclose(model.learner_.data_.features, theirs.fit_transform(frame), atol=1e-12)


READS_POLARS = pytest.mark.skipif(
    parse_version(sklearn.__version__) < parse_version("1.9"), reason="It fails on polars 2."
)


@pytest.mark.parametrize("library", ["pandas", pytest.param("polars", marks=READS_POLARS)])
def test_a_transformer_does_as_it_does_alone(customers, library):
    X, y = customers
    transformer = by_dtype()
    if library == "polars":
        X = pl.from_pandas(X.astype({"Shop": str}))
        transformer.transformers[0] = (*transformer.transformers[0][:2], ["Tenure", "TotalCharges"])
    alone = make_pipeline(transformer, LogisticRegression()).fit(X[:300], y[:300])
    model = Pipeline(encoder=transformer, learner=LogisticRegression(), calibrate=False).fit(X[:300], y[:300])
    np.testing.assert_allclose(model.predict_proba(X[300:]), alone.predict_proba(X[300:]), atol=1e-9)
    assert model.get_feature_names_out().tolist() == alone[0].get_feature_names_out().tolist()
    assert {feature.column for feature in model.features()} >= {"Tenure", "Plan", "Shop"}


def test_a_transformer_gets_the_users_dtypes_for_new_and_later_rows_too(customers):
    X, y = customers
    X = X.assign(Seen=pd.to_datetime(X["Joined"]).dt.tz_localize("Asia/Tokyo"), Code=[f"{n % 9}" for n in range(400)])
    X, seen = X.drop(columns="Joined"), []

    def spy(frame):
        seen.append(frame)
        return frame[["Tenure"]]

    model = Pipeline(sampler="smote", encoder=FunctionTransformer(spy), learner="tree", calibrate=False).fit(X, y)
    model.predict(X.iloc[0].to_dict())
    pd.testing.assert_frame_equal(seen[0], X.astype({"Seen": seen[0]["Seen"].dtype}))
    assert any(frame["TotalCharges"].isin(X["TotalCharges"]).mean() < 0.5 for frame in seen)
    assert all(frame.dtypes.equals(seen[0].dtypes) for frame in seen)


@pytest.mark.parametrize("sampler", ["smote", "sds", "clus"])
@pytest.mark.parametrize(
    "encoder",
    [
        by_dtype(),
        {"Remark": TfidfVectorizer(), "Plan": OrdinalEncoder()},
        {"Remark": make_pipeline(TfidfVectorizer(), TruncatedSVD(3)), "Shop": TargetEncoder()},
        make_column_transformer((TfidfVectorizer(), "Remark"), ("passthrough", ["Tenure"])),
    ],
)
def test_transformers_work_with_samplers_and_are_saved(customers, encoder, sampler, tmp_path):
    X, y = customers
    model = Pipeline(sampler=sampler, encoder=encoder, learner="logistic", random_state=0).fit(X[:300], y[:300])
    assert imbcore.metric("roc-auc")(model, X[300:], y[300:]) > 0.95
    imbcore.save(model, tmp_path / "model")
    loaded = imbcore.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X[X.columns[::-1]]), model.predict_proba(X))
    assert len(loaded.get_feature_names_out()) == loaded.n_features_out_


def test_what_a_transformer_passes_through_is_still_encoded(churn):
    X = churn.select("Tenure", "TotalCharges", "Plan").to_pandas()
    encoder = make_column_transformer((StandardScaler(), ["Tenure"]), remainder="passthrough")
    model = Pipeline(encoder=encoder, learner="logistic").fit(X, churn["Churn"])
    assert "remainder__Plan_Monthly" in model.get_feature_names_out()
    assert np.isfinite(model.predict_proba(X)).all()


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_transformer_of_an_array_can_be_tuned_and_saved(container, tmp_path):
    X, y = blobs(80, 30, width=5, gap=3)
    model = Pipeline(sampler="smote", encoder=SelectKBest(), learner="logistic", calibrate=False, random_state=0)
    best = GridSearchCV(model, {"encoder__k": [1]}, cv=2).fit(container(X), y).best_estimator_
    imbcore.save(best, tmp_path / "model")
    assert imbcore.load(tmp_path / "model").get_feature_names_out().tolist() == ["x0"]


@pytest.mark.parametrize("encoder", [Rate(), {"shop": TargetEncoder()}])
@pytest.mark.parametrize("sampler", [None, "smote", "random-over"])
def test_no_row_and_no_row_made_from_it_sees_its_own_label(encoder, sampler):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": pd.Categorical(rng.permutation(1500) // 3), "size": rng.normal(size=1500)})
    model = Pipeline(sampler=sampler, encoder=encoder, learner=Witness(), calibrate=False, keep="all", random_state=0)
    data = model.fit(X, rng.random(1500) < 0.2).learner_.data_
    assert imbcore.metric("roc-auc").compute(data.y, data.features[:, 0]) == pytest.approx(0.5, abs=0.07)


def test_rows_of_one_group_do_not_see_each_others_labels():
    patients = np.arange(900) // 3
    y = np.random.default_rng(0).random(300)[patients] < 0.3
    model = Pipeline(encoder=Rate(), learner=Witness(), calibrate=False, keep="all")
    data = model.fit(pd.DataFrame({"patient": pd.Categorical(patients)}), y, groups=patients).learner_.data_
    assert (data.features == 0.2).all()


def test_a_dict_names_columns_and_the_rest_get_the_default(churn):
    X, y = churn.select("Tenure", "Plan", "Country"), churn["Churn"]
    model = Pipeline(encoder={"Plan": Rate(), "Country": "standard"}, learner="logistic").fit(X, y)
    assert model.get_feature_names_out().tolist() == ["Plan_rate", "Country_PT", "Tenure"]
    model.set_params(encoder__Plan="standard", encoder__Plan__max_levels=1)
    assert model.fit(X, y).n_features_out_ == 3


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ({"Plna": "standard"}, "Did you mean 'Plan'"),
        ({"Tenure": Rate()}, "'Tenure' holds numbers, but Rate takes categories"),
        ("smote", "is a sampler, not an encoder"),
        (LogisticRegression(), "not an encoder"),
        (TfidfVectorizer(), "takes one column of text"),
        (PCA(), "PCA failed"),
    ],
)
def test_a_wrong_encoder_is_refused_by_its_cause(churn, encoder, message):
    with pytest.raises(imbcore.ImbcoreError, match=message):
        Pipeline(encoder=encoder, learner="logistic").fit(churn.select("Tenure", "Plan"), churn["Churn"])


def test_the_command_line_takes_an_encoder(cli, churn_csv):
    cli("pipeline", churn_csv, "--encoder", "standard:max_levels=[1,5]", "--learner", "logistic", "--save", "m")
    assert set(imbcore.load("m").best_params_) == {"encoder__max_levels"}
    assert "It takes numbers, dates" in cli("describe", "standard").stdout
