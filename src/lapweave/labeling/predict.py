"""`lapweave predict`: label a user's rows with `AutoClassifier`, and ask which to label next."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lapweave._utils import disk_cache
from lapweave._utils.environment import code_and_machine
from lapweave._utils.errors import InputError
from lapweave.core.fit import Fit
from lapweave.core.points import Points
from lapweave.core.query import DEFAULT_ACQUISITION, ask
from lapweave.data.cache_folder import cache_folder
from lapweave.data.featurizer import roles_of
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.auto import AutoClassifier
from lapweave.labeling import questions, summary
from lapweave.labeling.answers import (
    Advice,
    Columns,
    column_count,
    columns_of,
    for_fitted_rows,
    questions_alone,
)
from lapweave.labeling.contact_sheet import contact_sheet
from lapweave.labeling.extras import Extras
from lapweave.labeling.labeled_rows import labeled_rows
from lapweave.labeling.misplaced import remember_predictions
from lapweave.labeling.new_rows import NewRows
from lapweave.labeling.outputs import check_outputs, write_all
from lapweave.labeling.overwriting import Overwriting
from lapweave.labeling.rounds import HOW_TO_START, Round
from lapweave.labeling.sheets import Sheet

USUAL_QUESTIONS = 10


class Findings(NamedTuple):
    columns: Columns
    asked: list[int]  # the rows to label next
    lines: list[str]
    model: AutoClassifier | None = None


def predict(
    spec: DatasetSpec,
    output: Path,
    new: tuple[Path, Path] | None = None,
    picture: Path | None = None,
    *,
    balanced: bool = False,
    probabilities: bool = False,
    save: Path | None = None,
    asking: int | None = None,
) -> list[str]:
    """Write the outputs, and return the lines to tell the user.

    `new` is a file of further rows to label with the same fit, and the file to write them to.
    `asking` is the number of rows that the user wants to label next, if they have said so.
    """
    with disk_cache.keeping_in(cache_folder() / "rounds", code_and_machine()):
        # All is read and checked before the fit, so that a mistake is reported at once.
        overwriting = Overwriting.of(output, spec)
        new_inputs, new_outputs = ([new[0]], [new[1]]) if new else ([], [])
        inputs, tables = [*map(Path, spec.paths), *new_inputs], [output, *new_outputs]
        check_outputs(inputs, tables, picture, save, output if overwriting.is_in_place else None)
        current = Round.read(spec)
        _require_enough(current, needs_model=bool(new or save or picture), is_asking=bool(asking))
        items, classes, encoder = current.items, current.data.classes, current.encoder
        roles, adding = roles_of(spec), column_count(len(classes), probabilities, with_advice=True)
        rows = labeled_rows(items, current.spec, current.earlier)
        sheet = Sheet.of(items, output, adding, classes, roles, rows)
        how_to_go_on = current.how_to_go_on(output, sheet.label_name)
        overwriting.protect(items, how_to_go_on)
        new_rows = new and NewRows.of(
            *encoder.load_new(new[0]), new[1], classes, probabilities, roles
        )
        wanted = Extras(new_rows, picture, save, encoder.featurizer if save else None)

        found = _find(
            current, USUAL_QUESTIONS if asking is None else asking, balanced, probabilities
        )
        extras = list(wanted.made_by(found.model, current.data)) if found.model else []
        if asking and found.asked and items.kind in ("images", "meshes"):
            extras.append(contact_sheet(items, found.asked, output, [e.path for e in extras]))
        write = partial(sheet.write, found.columns, shows_only_questions=bool(asking))
        write_all({output: write, **{e.path: e.write for e in extras}, **overwriting.writers()})

    lines = [summary.on_output(output, current.data.y, classes), *overwriting.notes]
    lines += [*_on_reading(current, sheet), *found.lines]
    on_extras = [line for extra in extras for line in extra.lines]
    if not asking:
        return [*lines, *questions.in_brief(items, found.asked), *on_extras]
    place = sheet.place_for_answers or str(spec.labels)
    return [*lines, *on_extras, *questions.in_full(items, found.asked, place, how_to_go_on)]


def _find(current: Round, count: int, balanced: bool, probabilities: bool) -> Findings:
    """Fit a model if the labels allow one, and choose `count` questions."""
    data, y = current.data, current.data.y
    points = Points(data.X, data.edges)  # the fit and the advice share its neighbor search
    choose = partial(ask, DEFAULT_ACQUISITION, points, y, n=count, allowed=~current.is_skipped)
    if len(data.classes) < 2:
        asked = choose(None).tolist()
        line = "Nothing is predicted until two classes have a label."
        return Findings(questions_alone(len(y), asked), asked, [line])
    model = AutoClassifier(class_weight="balanced" if balanced else None).fit(points, y)
    asked = choose(Fit(model.unweighted(model.label_distributions_))).tolist()
    answers, advice = for_fitted_rows(model, y), Advice.on(points, y, model, asked)
    columns = columns_of(answers, data.classes, probabilities, advice)
    remember_predictions(columns)
    lines = [
        summary.on_model(model),
        *summary.on_accuracy(model, y, data.classes, are_chosen=current.has_answers),
        *summary.on_more_labels(model, y, finds_classes=bool(current.new_classes)),
        *summary.on_classes(model, y, data.classes),
        *summary.on_rows(current.items, y, data.classes, answers, advice),
    ]
    return Findings(columns, asked, lines, model)


def _require_enough(current: Round, needs_model: bool, is_asking: bool) -> None:
    source, classes = current.spec.paths[0], current.data.classes
    if current.data.X is None and needs_model:
        raise InputError("--new, --save and --map need features, and the data is only a graph")
    if len(classes) > 1:
        return
    found = f"only {classes[0]!r}" if classes else "none"
    lack = f"{source} needs labels of at least two classes, and has {found}"
    if (current.data.y >= 0).all():
        raise InputError(f"{lack}. If that means no label, give it as --unlabeled, with --next 10")
    if not is_asking:
        raise InputError(f"{lack}. {HOW_TO_START}")
    if needs_model:
        raise InputError(f"{lack}. Until then, leave out --new, --save and --map")


def _on_reading(current: Round, sheet: Sheet) -> Iterator[str]:
    yield from sheet.with_notes(current.encoder.notes)
    if id_columns := ", ".join(map(repr, current.items.id_columns)):
        yield f"Carried through as ids, not used as features: {id_columns}."
    yield from current.on_answers()
