"""A folder of finished cells, each a numpy archive that loads without pickle."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from imbcore import Array, Fold, ImbcoreError, Outcome
from imbcore.storage import replacing

FORMAT_VERSION = 1
FACTS = ("metrics", "threshold", "importances", "choices", "seconds")
COUNTS = ("test_rows", "class_counts", "sampled_counts")
PREDICTIONS = ("truth", "weights", "decisions", "scores", "probabilities")


class Store:
    """Making one creates the folder, and refuses one that cannot be written."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if self.folder.exists() and not self.folder.is_dir():
            raise ImbcoreError(f"{folder} is a file, but results are kept in a folder. Name another.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise ImbcoreError(f"Cannot keep results in {folder}: {error.strerror}. Name another folder.") from error

    def write(self, key: str, fold: Fold, data_name: str, method: str) -> None:
        """The names are there for whoever reads the folder. The key alone finds a cell."""
        facts = {"format": FORMAT_VERSION, "data": data_name, "method": method, "fold": fold.index}
        facts |= {"positive": fold.outcome.positive, "classes": list(map(str, fold.outcome.classes.tolist()))}
        facts |= {name: getattr(fold, name) for name in FACTS}
        arrays = {name: getattr(fold, name) for name in COUNTS}
        arrays |= {name: values for name in PREDICTIONS if (values := getattr(fold.outcome, name)) is not None}
        arrays |= {f"diagnostics/{name}": values for name, values in fold.diagnostics.items()}
        with replacing(self.folder / f"{key}.npz") as file:
            np.savez(file, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8), **arrays)

    def read(self, key: str, classes: Array, index: int) -> Fold | None:
        """None for a cell that is absent, damaged or of a later format, which is then run again."""
        try:
            with np.load(self.folder / f"{key}.npz") as archive:
                arrays = dict(archive)
            facts = json.loads(arrays["facts"].tobytes())
            if facts["format"] > FORMAT_VERSION:
                return None
            predictions = {name: arrays[name] for name in PREDICTIONS if name in arrays}
            return Fold(
                index=index,
                outcome=Outcome(classes=classes, positive=facts["positive"], **predictions),
                diagnostics={
                    name.partition("/")[2]: arrays[name] for name in arrays if name.startswith("diagnostics/")
                },
                **{name: arrays[name] for name in COUNTS},
                **{name: facts[name] for name in FACTS},
            )
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
            return None
