"""A file, a batch at a time."""

from collections.abc import Sequence

from imbcore import Pipeline
from imbcore_commands import notice_training_rows
from imbcore_monitor.outcomes import OutcomeFile, labels_in
from imbcore_monitor.result import Monitoring
from imbcore_monitor.watch import Watch
from imbcore_tables import LaterFile, TableFile


def watched(
    model: Pipeline,
    file: TableFile,
    outcomes: TableFile | None,
    target: str | None,
    ids: Sequence[str],
    by: Sequence[str],
) -> Monitoring:
    later, watch, classes = LaterFile(file, model.schema_, ids), Watch(model), list(map(str, model.classes_.tolist()))
    in_training, segmented, joined, own = getattr(model.schema_, "target", None), file.find(by), None, None
    if outcomes:
        name = outcomes.find([target])[0] if target else in_training
        joined = OutcomeFile(outcomes, file.find(ids) or later.ids, name, classes)
    else:
        own = (
            file.find([target])[0]
            if target
            else next(iter(file.match([in_training] if in_training else []).values()), None)
        )
    for batch in file.batches():
        if not watch.n_rows:
            notice_training_rows(model, later, batch, file.path.name)
        y = labels_in(batch.rows[own], classes, file.parser.missing) if own else joined and joined.of(batch)
        watch.add(later.table(batch), y, file.plain(batch, segmented))
    return watch.result()
