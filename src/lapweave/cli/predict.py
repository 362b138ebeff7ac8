from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lapweave._utils.errors import InputError
from lapweave.cli.arguments import Decimal, Header, Ignore, Output, Probabilities, Sheet


def predict(
    data: Annotated[Path, Argument(help="A table, an array, an edge list, or a folder.")],
    output: Output,
    label: Annotated[str | None, Option(help="The column of labels; blank means unknown.")] = None,
    labels: Annotated[str | None, Option(help="A second file that holds the labels.")] = None,
    id: Annotated[str | None, Option(help="The column that names the rows.")] = None,
    ignore: Ignore = None,
    features: Annotated[
        list[str] | None, Option(help="A column to use; for images, pixels or a network.")
    ] = None,
    sheet: Sheet = None,
    header: Header = None,
    column: Annotated[
        list[str] | None, Option(help="NAME=KIND, to correct how a column is read.")
    ] = None,
    encoder: Annotated[
        str | None, Option(help="For free text: a sentence encoder's name or folder, or tfidf.")
    ] = None,
    decimal: Decimal = None,
    minus_one: Annotated[
        str | None, Option(help="What the label -1 means, if it is ambiguous: class or unlabeled.")
    ] = None,
    unlabeled: Annotated[
        list[str] | None, Option(help='A label that means no label; "" if every word is a class.')
    ] = None,
    graph: Annotated[str | None, Option(help="A file with your own graph of the rows.")] = None,
    new: Annotated[Path | None, Option(help="More rows to label with the same model.")] = None,
    new_output: Annotated[
        Path | None, Option(help="The file for --new's labels; OUTPUT-new by default.")
    ] = None,
    picture: Annotated[Path | None, Option("--map", help="Draw a 2-D map to this file.")] = None,
    asking: Annotated[
        int | None,
        Option("--next", min=0, help="Ask which N rows to label next; no label is needed yet."),
    ] = None,
    balanced: Annotated[
        bool, Option("--balanced", help="Count each class the same, to find more of a rare one.")
    ] = False,
    probabilities: Probabilities = False,
    save: Annotated[Path | None, Option(help="Save the model to this file, for `apply`.")] = None,
) -> None:
    """Label your data from a few labels, with nothing to tune."""
    from lapweave.data.io.dispatch import source_of, unlabeled_source_of
    from lapweave.data.spec import DatasetSpec, stated_kinds
    from lapweave.labeling.predict import predict
    from lapweave.labeling.rounds import StartingSpec

    if new_output and not new:
        raise InputError("--new-output needs --new, the file of rows to label")
    if minus_one not in (None, "class", "unlabeled"):
        raise InputError(f"--minus-one must be class or unlabeled, and not {minus_one!r}")
    if asking and labels and Path(labels).resolve() == output.resolve() and not output.exists():
        labels = None  # the first round writes the file from which the later ones read
    given = {
        "minus_one": minus_one,
        "label": label,
        "labels": labels,
        "id": id,
        "ignore": ignore,
        "features": features,
        "sheet": sheet,
        "decimal": decimal,
        "graph": graph,
        "columns": stated_kinds(column or []),
        "encoder": encoder,
    }
    given = {key: value for key, value in given.items() if value}
    marks = list(filter(None, unlabeled)) if unlabeled else "guess"
    if asking and not (labels or graph):
        source = unlabeled_source_of(data, label)
    else:
        source = source_of(data, None if graph else labels)
    spec = (StartingSpec if asking else DatasetSpec)(
        **source, header=header, unlabeled=marks, **given
    )
    more = (new, new_output or output.with_stem(f"{output.stem}-new")) if new else None
    options = {"balanced": balanced, "probabilities": probabilities}
    print(*predict(spec, output, more, picture, save=save, asking=asking, **options), sep="\n")
