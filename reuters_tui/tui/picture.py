"""All that the main screen shows, read from one state of the results file."""

from typing import NamedTuple

from reuters_tui.study import fit_tables, phase_tables
from reuters_tui.study.definition import Study, stored_definition
from reuters_tui.study.progress import PhaseProgress, study_progress, unqueued_progress
from reuters_tui.study.queueing import find_stored
from reuters_tui.study.table import Table
from reuters_tui.study.test_part import test_use_note
from reuters_tui.worker.status import WorkerStatus, worker_status
from storage import corpora, studies
from storage.fits import Fit
from storage.results import Results
from storage.states import Status
from storage.studies import Plan, StoredStudy


class Place(NamedTuple):
    """Where the user is. With no `row`, at the phase's winner."""

    study: Study
    stored_id: int | None = None
    phase: str | None = None
    row: int | None = None


class Scores(NamedTuple):
    intervals: Table
    floors: Table
    classes: Table


class Picture(NamedTuple):
    study: Study
    progress: list[PhaseProgress]
    entry: PhaseProgress  # the highlighted phase
    fits: Table
    stored: StoredStudy | None = None
    is_generated: bool = False
    plans: tuple[Plan, ...] = ()
    summaries: tuple[Table, ...] = ()
    test_note: str = ""
    row: int = 0
    scores: Scores | None = None
    epochs: Table | None = None
    worker: WorkerStatus | None = None
    changes: int | None = None

    @property
    def plan(self) -> Plan | None:
        return self.plans[self.row] if self.row < len(self.plans) else None

    @property
    def fit(self) -> Fit | None:
        return self.plan and self.plan.fit


def unqueued(place: Place) -> Picture:
    """A study that is in no results file."""
    progress = unqueued_progress(place.study)
    entry = _entry(progress, place)
    fits = phase_tables.fits_table(place.study, entry.phase, None, [])
    return Picture(place.study, progress, entry, fits, row=place.row or 0)


def look(results: Results, place: Place, last: Picture | None = None) -> Picture:
    """`last` is an earlier picture of this study from this connection. What still holds is kept."""
    changes = results.change_count()
    if last and last.changes != changes:
        last = None
    with results.snapshot():
        picture = last or _study(results, place)
        entry = _entry(picture.progress, place)
        if not last or entry is not last.entry:
            picture = _with_phase(results, picture, entry)
        row = _winner_row(picture) if place.row is None else place.row
        if picture is not last or row != last.row:
            picture = _with_fit(results, picture._replace(row=row))
        # A worker writes as it starts, but one that is killed writes nothing.
        is_known = last and last.worker and not last.worker.pid
        worker = last.worker if last and is_known else worker_status(results)
        return picture._replace(worker=worker, changes=changes)


def _entry(progress: list[PhaseProgress], place: Place) -> PhaseProgress:
    return next((entry for entry in progress if entry.phase.name == place.phase), progress[0])


def _study(results: Results, place: Place) -> Picture:
    if place.stored_id:
        stored = studies.study(results, place.stored_id)
    elif found := find_stored(results, place.study):  # another program may have queued it
        stored = found
    else:
        return unqueued(place)
    progress = study_progress(results, stored.id)
    study = stored_definition(stored.definition)
    is_generated = bool(corpora.find(results, stored.corpus_id).generated)
    return Picture(study, progress, progress[0], Table("", [], []), stored, is_generated)


def _with_phase(results: Results, picture: Picture, entry: PhaseProgress) -> Picture:
    study, stored, row = picture.study, picture.stored, entry.row
    plans = studies.plans(results, row.id) if row else []
    is_tested = entry.phase.kind == "test" and entry.done
    return picture._replace(
        entry=entry,
        plans=tuple(plans),
        fits=phase_tables.fits_table(study, entry.phase, row, plans),
        summaries=tuple(phase_tables.summary_tables(results, study, row, plans) if row else ()),
        test_note=test_use_note(results, stored.corpus_id) if stored and is_tested else "",
    )


def _winner_row(picture: Picture) -> int:
    winner = picture.entry.row and picture.entry.row.winner
    return next((row for row, plan in enumerate(picture.plans) if plan.value == winner), 0)


def scores_of(results: Results, fit: Fit) -> Scores | None:
    if fit.status != Status.DONE:
        return None
    tables = (fit_tables.intervals_table, fit_tables.floors_table, fit_tables.classes_table)
    return Scores(*(table(results, fit) for table in tables))


def _with_fit(results: Results, picture: Picture) -> Picture:
    if not (fit := picture.fit):
        return picture._replace(scores=None, epochs=None)
    return picture._replace(
        scores=scores_of(results, fit), epochs=fit_tables.epochs_table(results, fit)
    )
