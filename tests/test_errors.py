import pytest

from lapweave._utils.errors import unknown


@pytest.mark.parametrize(
    ("name", "valid", "advice"),
    [
        ("tpca", ["lap", "tcpa"], "did you mean 'tcpa'?"),
        ("id", ["ID", "idle"], "did you mean 'ID'?"),
        ("forest", {"tcpa", "lap"}, "the choices are 'lap', 'tcpa'."),
        ("forest", [], "there is none to choose from."),
    ],
)
def test_a_mistaken_name_gets_a_close_one_or_else_the_choices(name, valid, advice):
    assert unknown("method", name, valid) == f"unknown method {name!r}; {advice}"


def test_a_long_list_of_choices_is_cut():
    message = unknown("row", "x", (f"{number:04}" for number in range(5000)))
    assert message.endswith("'0059' and 4,940 more.")
