"""UCI Daily and Sports Activities: a file per window, with nine channels per sensor."""

import re
from pathlib import Path

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import list_files

NAME = re.compile(r"a(?P<activity>\d\d)/(?P<person>p\d)/s\d\d\.txt$")
SENSORS = ("torso", "right_arm", "left_arm", "right_leg", "left_leg")
ACTIVITIES = [
    "sitting",
    "standing",
    "lying_on_back",
    "lying_on_side",
    "ascending_stairs",
    "descending_stairs",
    "standing_in_elevator",
    "moving_in_elevator",
    "walking",
    "treadmill_flat",
    "treadmill_inclined",
    "running",
    "stepper",
    "cross_trainer",
    "cycling_horizontal",
    "cycling_vertical",
    "rowing",
    "jumping",
    "basketball",
]


def read(folder: Path, entry: Entry) -> Items:
    found = [(match, file) for file in list_files(folder) if (match := NAME.search(str(file.path)))]
    return Items(
        "windows",
        [file for _, file in found],
        [ACTIVITIES[int(match["activity"]) - 1] for match, _ in found],
        [match[0] for match, _ in found],
        [match["person"] for match, _ in found],
        views={sensor: slice(9 * i, 9 * i + 9) for i, sensor in enumerate(SENSORS)},
    )
