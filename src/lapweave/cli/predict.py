from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lapweave._utils.errors import InputError


def predict(
    data: Annotated[Path, Argument(help="A table, an array, an edge list, or a folder.")],
    output: Annotated[Path, Option("--output", "-o", help="A CSV, TSV, xlsx or Parquet file.")],
    label: Annotated[str | None, Option(help="The column of labels; blank means unknown.")] = None,
    labels: Annotated[str | None, Option(help="A second file that holds the labels.")] = None,
    id: Annotated[str | None, Option(help="The column that names the rows.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column that is not a feature.")] = None,
    features: Annotated[
        list[str] | None, Option(help="A column to use; for images, a timm model.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet to read.")] = None,
    header: Annotated[
        bool | None, Option(help="Whether the table has column names, if that is ambiguous.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(help="NAME=KIND, to correct how a column is read.")
    ] = None,
    encoder: Annotated[
        str | None, Option(help="For free text: a sentence encoder's name or folder, or tfidf.")
    ] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, if it is ambiguous.")] = None,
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
    balanced: Annotated[
        bool, Option("--balanced", help="Count each class the same, to find more of a rare one.")
    ] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column for each class's probability.")
    ] = False,
) -> None:
    """Label your data from a few labels, with nothing to tune."""
    from lapweave.data.io.dispatch import source_of
    from lapweave.data.spec import DatasetSpec
    from lapweave.labeling.predict import predict

    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {decimal!r}")
    if minus_one not in (None, "class", "unlabeled"):
        raise InputError(f"--minus-one must be class or unlabeled, and not {minus_one!r}")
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
        "columns": dict(pair.rpartition("=")[::2] for pair in column or []),
        "encoder": encoder,
    }
    given = {key: value for key, value in given.items() if value}
    marks = list(filter(None, unlabeled)) if unlabeled else "guess"
    source = source_of(data, None if graph else labels)
    spec = DatasetSpec(**source, header=header, unlabeled=marks, **given)
    more = (new, new_output or output.with_stem(f"{output.stem}-new")) if new else None
    for line in predict(
        spec, output, more, picture, balanced=balanced, probabilities=probabilities
    ):
        print(line)
