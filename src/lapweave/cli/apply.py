from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lapweave.cli.arguments import Decimal, Header, Ignore, Output, Probabilities, Sheet


def apply(
    model: Annotated[Path, Argument(help="A model from `predict --save`, or from Python.")],
    data: Annotated[Path, Argument(help="A table, an array or a folder, like the fitted one.")],
    output: Output,
    probabilities: Probabilities = False,
    sheet: Sheet = None,
    header: Header = None,
    decimal: Decimal = None,
    ignore: Ignore = None,
    features: Annotated[
        str | None, Option(help="The array of features, if it has another name than in the fit.")
    ] = None,
    id: Annotated[
        str | None, Option(help='The same for the array that names the rows; "" if there is none.')
    ] = None,
    pretrained: Annotated[
        str | None, Option(help="The folder of the sentence encoder or network, if it has moved.")
    ] = None,
) -> None:
    """Label new data with a saved model."""
    from lapweave.labeling.apply import apply

    given = {
        "sheet": sheet,
        "header": header,
        "decimal": decimal,
        "ignore": ignore,
        "features": features,
        "id": id,
    }
    reading = {key: value for key, value in given.items() if value is not None}
    for line in apply(model, data, output, reading, pretrained, probabilities=probabilities):
        print(line)
