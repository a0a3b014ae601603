"""Opening the pages that show results."""

from dataclasses import replace
from functools import partial

from reuters_tui.errors import InputError
from reuters_tui.study import pairing, phase_tables
from reuters_tui.study.arranging import sorted_by
from reuters_tui.study.table import Table
from reuters_tui.tui import contents
from reuters_tui.tui.app import Workbench
from reuters_tui.tui.commands import Now
from reuters_tui.tui.help import help_sheets
from reuters_tui.tui.picture import Picture
from reuters_tui.tui.screens.misread import MisreadPage
from reuters_tui.tui.screens.sheets import SheetsPage
from reuters_tui.tui.screens.trying import TryPage
from storage.fits import Fit
from storage.results import Results
from storage.states import Status

MOST_MARKED = 8


def _planned_fit(now: Now) -> Fit:
    if fit := now.picture.fit:
        return fit
    raise InputError("This fit is not planned yet. Highlight one that has a number.")


def _done_fit(now: Now) -> Fit:
    if (fit := _planned_fit(now)).status != Status.DONE:
        raise InputError(f"Fit {fit.id} is {fit.status}. Highlight one that is done.")
    return fit


def _is_roomy(app: Workbench) -> bool:
    return app.main.has_class("-charts")


def show_help(app: Workbench) -> None:
    if not app.screen.has_class("help"):
        app.push_screen(SheetsPage("Help", lambda *_: help_sheets()).add_class("help"))


async def fit_details(app: Workbench, now: Now) -> None:
    fit, picture = _planned_fit(now), now.picture
    title = f"Fit {fit.id} of {picture.entry.phase.name}: {picture.fits.rows[picture.row][1]}"
    app.push_screen(SheetsPage(title, partial(contents.fit_sheets, fit.id, _is_roomy(app))))


async def curves(app: Workbench, now: Now) -> None:
    read = partial(contents.phase_sheets, list(now.marked), _is_roomy(app))
    app.push_screen(SheetsPage(f"The phase {now.picture.entry.phase.name}", read))


async def findings(app: Workbench, now: Now) -> None:
    app.push_screen(SheetsPage(f"What {now.picture.study.name} found", contents.findings_sheets))


async def log(app: Workbench, now: Now) -> None:
    app.push_screen(SheetsPage("Log", contents.log_sheets))


async def mark(app: Workbench, now: Now) -> None:
    fit_id = _planned_fit(now).id
    others = [marked for marked in now.marked if marked != fit_id]
    app.main.set_marks(others if fit_id in now.marked else [*others, fit_id][-MOST_MARKED:])


async def unmark(app: Workbench, now: Now) -> None:
    """The filters go first, and the marks at the next press."""
    grids = (app.main.phases, app.main.fits, app.main.classes_grid)
    if with_filter := [grid for grid in grids if grid.query_text]:
        for grid in with_filter:
            grid.filter_by("")
    else:
        app.main.set_marks([])


async def compare(app: Workbench, now: Now) -> None:
    first, row = _done_fit(now).id, now.picture.entry.row
    plans = (p for p in now.picture.plans if row and p.value == row.winner)
    winners = [
        p.fit.id
        for p in plans
        if p.fit and now.picture.plan and p.variation == now.picture.plan.variation
    ]
    second = next((other for other in (*reversed(now.marked), *winners) if other != first), None)
    if second is None:
        raise InputError("Mark a fit with space, then highlight another and press = again.")
    with app.busy("Comparing"):
        found = await app.desk.reader.call(pairing.compare, first, second)
    read = partial(contents.pairing_sheets, found, [first, second], _is_roomy(app))
    app.push_screen(SheetsPage(f"Fit {first} against fit {second}", read))


def _diagnosis(results: Results, picture: Picture) -> Table:
    """That of the highlighted phase, or else the study's last."""
    for entry in (picture.entry, *reversed(picture.progress)):
        if entry.row and entry.phase.kind == "diagnose":
            return phase_tables.diagnosis_table(results, entry.row)
    return Table("", [], [])


async def misread(app: Workbench, now: Now) -> None:
    picture, fit = now.picture, _done_fit(now)
    diagnosis = await app.desk.reader.call(_diagnosis, picture)
    label = app.main.classes_grid.key if now.table == "classes" else None
    if picture.entry.phase.kind == "diagnose" and diagnosis.rows and not label:
        title = "Weak classes, out of fold on the training part"
        fit_ids, classes = phase_tables.out_of_fold_fits(picture.plans), diagnosis
    elif picture.scores:
        title, fit_ids = f"What fit {fit.id} misread on {fit.evaluated_on}", [fit.id]
        weakest = sorted_by(picture.scores.classes, "F1", descending=False)
        classes = replace(weakest, title="Classes, weakest first")
    app.push_screen(MisreadPage(title, fit_ids, classes, diagnosis, label))


async def try_text(app: Workbench, now: Now) -> None:
    """On the highlighted fit, or from the phases on the fit that the study ends with."""
    final = await app.desk.reader.call(phase_tables.final_fit, now.picture.progress)
    app.push_screen(TryPage((final if final and now.table == "phases" else _done_fit(now)).id))
