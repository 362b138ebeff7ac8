"""Words that mean "no label", and the same words as classes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lapweave._utils.errors import InputError
from lapweave.cli.predict import predict
from lapweave.core.labels import is_labeled, parse_labels, without_marks


def classes(cells, marks):
    labels, notes = without_marks(parse_labels(cells.split()), marks)
    return set(labels) - {None}, " ".join(notes)


@pytest.mark.parametrize("word", ["Unknown", "unlabeled", "UNLABELLED", "None", "-", "TBD", "todo"])
def test_a_word_for_most_rows_means_no_label_where_some_rows_must_lack_one(word):
    found, said = classes(f"a b {word} {word} {word}", "guess")
    assert found == {"a", "b"} and word in said and "no label" in said


@pytest.mark.parametrize(
    "cells",
    [
        "None None None None insulin metformin ?",  # something else marks the unlabeled rows
        "None None None None insulin metformin TBD",
        "none mild severe",  # not most rows
        "none none none flu",  # one class would be left
    ],
)
def test_a_word_stays_a_class_without_evidence_and_that_is_said(cells):
    found, said = classes(cells, "guess")
    assert cells.split()[0] in found and "read as a class" in said


def test_signs_and_other_are_always_classes():
    assert classes("+ - - - - - 0 other", "guess") == ({"+", "-", "0", "other"}, "")


def test_a_benchmark_keeps_a_doubtful_word_as_a_class_and_warns_if_most_rows_have_it():
    with pytest.warns(UserWarning, match="most rows have the label 'unknown'"):
        assert classes("yes no unknown unknown unknown", None)[0] == {"yes", "no", "unknown"}


def test_stated_marks_overrule_the_evidence():
    assert classes("a b Unknown 0 ? unlabeled", ["unknown", "0.0"])[0] == {"a", "b"}
    assert classes("a TBD None None None", [])[0] == {"a", "TBD", "None"}
    with pytest.raises(InputError, match="unknown label 'unkown'; did you mean 'Unknown'"):
        classes("a b Unknown", ["Unkown"])


@pytest.mark.parametrize(("flag", "count"), [(None, 2), ([""], 3)])
def test_predict_labels_the_unknown_rows_unless_it_is_overruled(in_tmp, rng, flag, count):
    x = rng.normal(size=30) + 20 * (np.arange(30) % 2)
    pd.DataFrame({"x": x, "label": ["a", "b"] * 3 + ["Unknown"] * 24}).to_csv("t.csv", index=False)
    predict(Path("t.csv"), Path("out.csv"), unlabeled=flag)
    assert pd.read_csv("out.csv")["predicted"].nunique() == count


def test_minus_one_and_one_are_classes_beside_a_word_for_no_label():
    assert classes("-1 1 unknown unknown unknown", "guess")[0] == {"-1", "1"}


def test_a_label_in_single_quotes_keeps_both():
    assert parse_labels(["'-1'", "'1'", "'=x"]) == ["'-1'", "'1'", "=x"]


def test_estimators_know_the_plain_words_only():
    assert is_labeled(np.array(["a", "Unlabeled", "none", "-"])).tolist() == [1, 0, 1, 1]
