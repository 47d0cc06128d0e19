"""Every component, beside whatever else does its job. Nothing here imports imbcore or a peer."""

import pkgutil
from typing import Any, NamedTuple


class Peer:
    """A class or a function by its import path, and its parameters, which may be peers too."""

    def __init__(self, path: str, **params: Any) -> None:
        self.path, self.params = path, params

    @property
    def libraries(self) -> list[str]:
        inner = [value for value in self.params.values() if isinstance(value, Peer)]
        return [self.path.partition(".")[0], *(library for peer in inner for library in peer.libraries)]

    def __str__(self) -> str:
        return " + ".join(dict.fromkeys(self.libraries))

    def build(self, n_jobs: int = -1, seed: int = 0) -> Any:
        params = {name: it.build(1) if isinstance(it, Peer) else it for name, it in self.params.items()}
        made = pkgutil.resolve_name(self.path)(**params)
        settings = {"n_jobs": n_jobs, "random_state": seed}
        if self.path.startswith(("smote_variants", "catboost")):  # They take their settings only at first.
            return made
        return made.set_params(**{name: settings[name] for name in settings if name in made.get_params()})


class Case(NamedTuple):
    """A spec of ours, and its peers. Before a learner, `sampler` is the pipeline's."""

    kind: str
    spec: str
    peers: tuple[Peer, ...] = ()
    sampler: str | None = None

    def __str__(self) -> str:
        return f"{self.sampler}+{self.spec}" if self.sampler else self.spec


def _cases(kind: str, peers: dict[str, list[Peer]]) -> list[Case]:
    split = {label: label.rpartition("+") for label in peers}
    return [Case(kind, spec, tuple(peers[label]), sampler or None) for label, (sampler, _, spec) in split.items()]


def over(name: str, **params: Any) -> list[Peer]:
    return [Peer(f"imblearn.over_sampling.{name}", **params)]


def under(name: str, **params: Any) -> list[Peer]:
    return [Peer(f"imblearn.under_sampling.{name}", **params)]


def scikit(path: str, **params: Any) -> list[Peer]:
    return [Peer(f"sklearn.{path}", **params)]


def with_intelex(path: str, **params: Any) -> list[Peer]:
    return [Peer(f"{library}.{path}", **params) for library in ("sklearn", "sklearnex")]


def imblearn(name: str, **params: Any) -> list[Peer]:
    return [Peer(f"imblearn.ensemble.{name}Classifier", **params)]


def imbens(name: str, n_estimators: int = 50, **params: Any) -> list[Peer]:
    return [Peer(f"imbens.ensemble.{name}Classifier", n_estimators=n_estimators, **params)]


IMBLEARN_SAMPLERS = {
    "random-over": over("RandomOverSampler"),
    "rose": over("RandomOverSampler", shrinkage=1.0),
    "smote": over("SMOTE"),
    "borderline-smote": over("BorderlineSMOTE"),
    "borderline-smote:kind=borderline-2": over("BorderlineSMOTE", kind="borderline-2"),
    "adasyn": over("ADASYN"),
    # At its default threshold the peer finds no cluster in such data, and raises.
    "kmeans-smote:cluster_balance_threshold=0.01": over("KMeansSMOTE", cluster_balance_threshold=0.01),
    "svm-smote": over("SVMSMOTE"),
    "random-under": under("RandomUnderSampler"),
    "tomek": under("TomekLinks"),
    "enn": under("EditedNearestNeighbours"),
    "repeated-enn": under("RepeatedEditedNearestNeighbours"),
    "allknn": under("AllKNN"),
    "ncr": under("NeighbourhoodCleaningRule"),
    "cnn": under("CondensedNearestNeighbour"),
    "oss": under("OneSidedSelection"),
    "nearmiss": under("NearMiss"),
    "nearmiss:version=2": under("NearMiss", version=2),
    "nearmiss:version=3": under("NearMiss", version=3),
    "instance-hardness": under("InstanceHardnessThreshold"),
    "cluster-centroids": under("ClusterCentroids"),
    "smote-enn": [Peer("imblearn.combine.SMOTEENN")],
    "smote-tomek": [Peer("imblearn.combine.SMOTETomek")],
}
OTHER_SAMPLERS = {
    "distance-smote": [Peer("smote_variants.distance_SMOTE")],
    "polynom-fit": [Peer("smote_variants.polynom_fit_SMOTE_star")],
    "prowsyn": [Peer("smote_variants.ProWSyn")],
    "smmo": [Peer("smote_variants.SMMO")],
    "sds": [],
    "euclidean": [],
}
SELECTORS = {
    "borderline": over("BorderlineSMOTE"),
    "density": over("ADASYN"),
    "cluster:cluster_balance_threshold=0.01": over("KMeansSMOTE", cluster_balance_threshold=0.01),
    "support-vectors": over("SVMSMOTE"),
    "proximity": [Peer("smote_variants.ProWSyn")],
    "misclassified": [Peer("smote_variants.SMMO")],
}
"""Each is timed before `smote`."""
[LOGISTIC] = scikit("linear_model.LogisticRegression", max_iter=1000)
LEARNERS = {
    "logistic": with_intelex("linear_model.LogisticRegression", max_iter=1000),
    "naive-bayes": scikit("naive_bayes.GaussianNB"),
    "scorecard": [],
    "knn": with_intelex("neighbors.KNeighborsClassifier"),
    "mlp:max_iter=20": scikit("neural_network.MLPClassifier", max_iter=20),
    "tree": scikit("tree.DecisionTreeClassifier"),
    "forest": with_intelex("ensemble.RandomForestClassifier"),
    "extra-trees": with_intelex("ensemble.ExtraTreesClassifier"),
    "boosting": [
        *scikit("ensemble.HistGradientBoostingClassifier", early_stopping=False),
        Peer("lightgbm.LGBMClassifier", verbose=-1),
    ],
    "oblivious-boosting": [Peer("catboost.CatBoostClassifier", iterations=500, verbose=0, allow_writing_files=False)],
    "svm": with_intelex("svm.SVC"),
    "svm-vote": [
        peer for svc in with_intelex("svm.SVC") for peer in imblearn("BalancedBagging", estimator=svc, n_estimators=5)
    ],
    "class-weight": with_intelex("linear_model.LogisticRegression", max_iter=1000, class_weight="balanced"),
    "threshold-moving:learner=logistic": scikit("model_selection.FixedThresholdClassifier", estimator=LOGISTIC),
    **{name: [] for name in ("auto", "kernel-ridge", "lwlr", "hmlp", "dshmlp", "pareto-hmlp", "dynamic", "clus+svm")},
}
ENSEMBLES = {
    "balanced-forest": imblearn("BalancedRandomForest") + imbens("BalancedRandomForest", 100),
    "under-bagging": imblearn("BalancedBagging", n_estimators=50) + imbens("UnderBagging"),
    "easy-ensemble": imblearn("EasyEnsemble"),
    "under-bagging:learner=(boost:n_estimators=10)": imbens("EasyEnsemble"),
    # imbalanced-learn's stops after a few of its rounds, so its time is not that of the same job.
    "rusboost": imbens("RUSBoost"),
    "self-paced": imbens("SelfPacedEnsemble"),
    "balance-cascade": imbens("BalanceCascade"),
    "smoteboost": imbens("SMOTEBoost"),
    "random-over+boost": imbens("OverBoost"),
    "smote-bagging": imbens("SMOTEBagging", k_neighbors=5),
    "random-over+vote:bootstrap=before,n_estimators=50": imbens("OverBagging"),
    "boost:variant=adacost": imbens("AdaCost"),
    "boost:variant=adauboost": imbens("AdaUBoost"),
    "boost:variant=asymboost": imbens("AsymBoost"),
}
METRICS = {
    **{name: scikit(f"metrics.{name.replace('-', '_')}_score") for name in ("accuracy", "balanced-accuracy", "f1")},
    **{name: scikit(f"metrics.{name.replace('-', '_')}_score") for name in ("precision", "recall", "roc-auc")},
    "average-precision": scikit("metrics.average_precision_score"),
    "f-beta": scikit("metrics.fbeta_score", beta=2),
    "mcc": scikit("metrics.matthews_corrcoef"),
    "min-sensitivity": scikit("metrics.recall_score", average=None),
    "precision-at": scikit("metrics.precision_recall_curve"),
    "brier": scikit("metrics.brier_score_loss"),
    "log-loss": scikit("metrics.log_loss"),
    "specificity": [Peer("imblearn.metrics.specificity_score")],
    "g-mean": [Peer("imblearn.metrics.geometric_mean_score")],
    "iba": [Peer("imblearn.metrics.sensitivity_specificity_support")],
    "macro-mae": [Peer("imblearn.metrics.macro_averaged_mean_absolute_error")],
}
OF_SCORES = ("roc-auc", "average-precision", "precision-at", "brier", "log-loss")

CASES = {
    str(case): case
    for case in (
        *_cases("sampler", IMBLEARN_SAMPLERS | OTHER_SAMPLERS),
        *_cases("selector", SELECTORS),
        *_cases(
            "encoder",
            {name: [Peer("sklearn.compose.ColumnTransformer", transformers=[])] for name in ("standard", "adaptive")},
        ),
        *_cases("learner", LEARNERS | ENSEMBLES),
        *_cases("metric", METRICS),
    )
}
