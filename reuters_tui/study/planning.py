"""Gives each waiting phase its fits, once the phases that it needs have ended."""

import json
import math
from collections.abc import Mapping
from typing import Any

from reuters_tui.config.values import Settings, make_config, value_text
from reuters_tui.errors import InputError
from reuters_tui.study import expansion
from reuters_tui.study.definition import Phase, Study, stored_definition
from reuters_tui.study.demands import CorpusSize, demands
from reuters_tui.study.expansion import Candidate, Start
from reuters_tui.study.identity import digest, fit_identity
from storage import corpora, queue, studies
from storage.results import Results
from storage.states import PhaseState, Status
from storage.studies import StoredPhase, StoredStudy

ENDED = (PhaseState.DONE, PhaseState.LEFT_OUT)

Rows = Mapping[str, StoredPhase]


def ready_phases(results: Results) -> list[StoredPhase]:
    ready = []
    waiting = studies.phases_in(results, PhaseState.WAITING)
    for study_id in {row.study_id for row in waiting}:
        study = stored_definition(studies.study(results, study_id).definition)
        rows = studies.phases(results, study_id)
        ready += [
            rows[phase.name]
            for phase in study.phases
            if rows[phase.name].state == PhaseState.WAITING
            and all(rows[other.name].state in ENDED for other in study.needs(phase))
        ]
    return ready


def can_advance(results: Results) -> bool:
    with results.snapshot():
        return bool(studies.settled_phases(results) or ready_phases(results))


def plan_ready_phases(results: Results) -> None:
    with results.transaction():
        for row in ready_phases(results):
            _plan(results, studies.study(results, row.study_id), row)


def _plan(results: Results, stored: StoredStudy, row: StoredPhase) -> None:
    study = stored_definition(stored.definition)
    phase = study.phase(row.name)
    scope = expansion.scope(phase)
    fingerprint = corpora.find(results, stored.corpus_id).fingerprint
    size = CorpusSize(*corpora.detail(results, stored.corpus_id, "size"))
    plans = []
    for value, variation, settings in _candidates(results, study, phase, stored.id):
        try:
            config = make_config(settings)
            identity = fit_identity(fingerprint, config, scope)
            table, work = config.table(), demands(config, size).work
        except InputError:
            # The winner so far and this value do not go together. The fit fails with the reason.
            identity, table, work = digest(fingerprint, settings, scope), settings, 0
        fit_id = queue.add(
            results,
            identity,
            stored.corpus_id,
            json.dumps(table, ensure_ascii=False),
            scope,
            work=work,
            priority=row.priority,
        )
        evaluated_on = "test" if phase.kind == "test" else "validation"
        plans.append((value, variation, evaluated_on, json.dumps(settings), fit_id))
    studies.set_plans(results, row.id, plans)
    studies.change_phase(results, row.id, state=PhaseState.PLANNED)


def _candidates(results: Results, study: Study, phase: Phase, study_id: int) -> list[Candidate]:
    rows = studies.phases(results, study_id)
    if phase.kind == "repeat":
        return expansion.repeats(phase, _contenders(results, study, phase, rows))
    return expansion.candidates(phase, winner_so_far(study, phase, rows))


def winner_so_far(study: Study, phase: Phase, rows: Rows) -> Start:
    """A phase that has no winner, as one left out, passes on what it would have started from."""
    while sources := study.sources(phase):
        phase = sources[-1]
        row = rows.get(phase.name)
        if row and row.winner_settings:
            return Start(json.loads(row.winner_settings), json.loads(row.winner_epochs or "[]"))
    return Start(study.base)


def _contenders(results: Results, study: Study, phase: Phase, rows: Rows) -> dict[str, Settings]:
    """The best distinct configs so far, by name."""
    scored: list[tuple[float, Settings]] = []
    for source in study.sources(phase):
        row = rows[source.name]
        if row.overridden:
            # The user's choice stands: it contends, and the configs that it set aside do not.
            scored = [(math.inf, json.loads(row.winner_settings or "{}"))]
        elif source.kind == "vary":
            scored += [
                (plan.fit.score(study.metric), json.loads(plan.settings or "{}"))
                for plan in studies.plans(results, row.id)
                if plan.fit and plan.status == Status.DONE
            ]
    ranked = [settings for _, settings in sorted(scored, key=lambda pair: -pair[0])]
    ranked = ranked or [winner_so_far(study, phase, rows).settings]
    distinct: dict[str, Settings] = {}
    for settings in ranked:
        settings = settings | phase.fixed
        distinct.setdefault(digest(_without_seeds(settings)), settings)
        if len(distinct) == phase.top:
            break
    return _named(list(distinct.values()))


def _without_seeds(settings: Settings) -> dict[str, Any]:
    try:
        table = make_config(settings).table()
    except InputError:
        table = settings
    return {name: value for name, value in table.items() if name not in ("seed", "split_seed")}


def _named(contenders: list[Settings]) -> dict[str, Settings]:
    """Each is named by the fields in which it differs from the others."""
    tables = [_without_seeds(settings) for settings in contenders]
    shared = [name for name in tables[0] if all(name in table for table in tables)]
    differing = [name for name in shared if any(t[name] != tables[0][name] for t in tables)]
    named: dict[str, Settings] = {}
    for rank, (settings, table) in enumerate(zip(contenders, tables, strict=True), 1):
        words = [
            value_text(table[name])
            if name in ("model", "hidden")
            else f"{name} {value_text(table[name])}"
            for name in differing
            if name not in ("members", "taxonomy")
        ]
        name = ", ".join(words) or f"leader {rank}"
        named[f"{name} ({rank})" if name in named else name] = settings
    return named
