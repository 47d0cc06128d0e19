"""AutoGluon on one split, run by the Python of its own environment. `benchmarks.rich` calls it.

python autogluon_peer.py TRAIN.parquet TEST.parquet SCORES.npy
"""

import resource
import sys
import tempfile

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main(train_file: str, test_file: str, scores_file: str) -> None:
    train, test = pd.read_parquet(train_file), pd.read_parquet(test_file)
    started = cpu_seconds()
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("class", eval_metric="average_precision", path=folder, verbosity=0)
        predictor.fit(train, presets="medium_quality", time_limit=120, excluded_model_types=["NN_TORCH", "FASTAI"])
        np.save(scores_file, predictor.predict_proba(test)[1].to_numpy())
    print(cpu_seconds() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
