import pytest
from project import ROOT

from lapweave._utils.errors import InputError
from lapweave.config.numbers import as_values
from lapweave.config.yaml_files import read_settings
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.running.launch import take_config


def config(top=None, **experiment):
    return {
        "experiments": {"e": {"datasets": ["digits"], "methods": ["lap", "tcpa"]} | experiment}
    } | (top or {})


def asking(experiment=None, **active):
    return config(active={"acquisitions": ["random"]} | active, **experiment or {})


def recipes(settings):
    plan = make_plan(settings)
    return [plan.jobs[output].recipe for output in plan.outputs("evaluate")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"experiment": {}}, "unknown key 'experiment'; did you mean 'experiments'"),
        (
            config(methods=["tpca"]),
            "experiments.e: methods: unknown method 'tpca'; did you mean 'tcpa'",
        ),
        (config(methods=["lap+nlap"]), "two parts of one kind"),
        (config(methods=["lap+knn"]), "knn uses no matrix"),
        (config(methods=["os.system"]), "not a scikit-learn classifier"),
        (config(datasets=["digit"]), "unknown dataset 'digit'; did you mean 'digits'"),
        (
            config(datasets={"digits": {"sweeep": {}}}),
            "datasets.digits: unknown key 'sweeep'; did you mean 'sweep'",
        ),
        (
            config(set={"muu": 1}),
            "set: no listed method has it: unknown option 'muu'; did you mean 'mu'",
        ),
        (config(set={"gamma_i": 1}), "no listed method has it"),
        (config(set={"k": 0}), "k must be greater than or equal to 1; got 0"),
        (config(set={"k": True}), "k must be a number"),
        (config(set={"labeled": 0.1}), "or a share such as 10%; got 0.1"),
        (config(sweep={"k": []}), "sweep.k: give at least one value"),
        (config(sweep={"mu": {"from": 1, "to": 9, "time": 3}}), "did you mean 'times'"),
        (config(sweep={"mu": {"from": 1, "to": 9, "times": 1}}), "never gets from 1 to 9"),
        (
            config(sweep={"mu": {"from": 1, "to": 1e9, "step": 1}}),
            "1,000,000,000 cells, which would need 4,000 GB",
        ),
        (config(repeats=10**9), "2,000,000,000 cells"),
        (
            config(metrics=["acuracy"]),
            "metrics: unknown metric 'acuracy'; did you mean 'accuracy'",
        ),
        (
            config(figures=[{"kind": "curves", "ovr": "k"}]),
            "figures.0: unknown key 'ovr'; did you mean 'over'",
        ),
        (
            config(claims=[{"method": "tcpa", "beats": "lp"}]),
            "claims.0: unknown method 'lp'; did you mean 'lap'",
        ),
        (config(tune_at=10, tune={"k": [3, 5]}), "tuning at 10 would see labels that 5 hides"),
        (config(sweep={"t/muu": [1]}), "unknown option 'muu'; did you mean 'mu'"),
        (config({"only": [{"method": "lap"}, {"method": "tpca"}]}), "only.1: no cell matches"),
        (
            config({"datasets": {"digits": {"base": "digits", "group": "g"}}}),
            "`group` is for your own files",
        ),
        (
            config(sweep={"k": [3], "mu": [1]}, claims=[{"method": "lap", "above": 0.5}]),
            "several axes",
        ),
        (config(sweep={"k": [3]}, published={"lap": {"digits": 5}}), "compared with a sweep"),
        (config(joint={"k": [3]}), "joint: give two different options"),
        (config(joint={"t": [1], "t/mu": [1]}), "joint: give two different options"),
        (config(joint={"k": [3], "muu": [1]}), "joint: no listed method has it"),
        (config(joint={"k": [0], "mu": [1]}), "joint: k must be greater"),
        (config(set={"label_noise": 20}), "label_noise: give a share from 0 to 1"),
        (config(sweep={"label_noise": [0.3, "10%"]}), "all levels in percent, or none"),
        (config(tune={"label_noise": [0]}), "tune: no listed method has it"),
        (config(set={"labeled": {"a": 0}}), "at least one class a label"),
        (config(set={"labeled": {"a": 1}}, splits="unstratified"), "no labels per class"),
        (config(set={"labeled": {"a": 1, "b": 9}}, tune_at=2), "labels that 1 hides"),
        (config(time_limit=0), "time_limit: must be greater than 0"),
        (config(active={}), "active.acquisitions: this key is required"),
        (asking(round=3), "active: unknown key 'round'; did you mean 'rounds'"),
        (asking(batch="class"), "active.batch: give a whole number from 1, or `classes`"),
        (asking(acquisitions=["randon"]), "unknown acquisition 'randon'; did you mean 'random'"),
        (asking(pool="100%"), "ask the same in every repeat"),
        (asking({"sweep": {"k": [3]}}), "the rounds are the only axis"),
        (asking({"set": {"labeled": 2}}), "give the first labels as `start`"),
        (
            asking() | {"acquisitions": {"random": {"base": "random", "p": 1}}},
            "acquisitions: random: unknown option 'p'",
        ),
        (config(splits="group"), "`group` needs `train`"),
        (config({"datasets": {"digits": {"table": "nowhere.csv"}}}), "nowhere.csv does not exist"),
        (config({"datasets": {"a": {"base": "a"}}}, datasets=["a"]), "its own base"),
        (
            config({"datasets": {"a": {"base": "digits", "scale": "standrd"}}}),
            "did you mean 'standard'",
        ),
        (
            config({"methods": {"lap": {"base": "lap", "tt": 1}}}),
            "unknown option 'tt'; did you mean 't'",
        ),
        (config({"plugins": ["nowhere.py"]}), "nowhere.py does not exist"),
        ({"experiments": {"../up": config()["experiments"]["e"]}}, "cannot name a folder"),
        ({"experiments": {"archive": config()["experiments"]["e"]}}, "cannot name a folder"),
    ],
)
def test_a_mistake_is_named_in_one_line(settings, message):
    with pytest.raises(InputError) as caught:
        make_plan(settings)
    assert message in str(caught.value) and "\n" not in str(caught.value)


def test_a_repeated_key_is_refused_with_its_line(tmp_path):
    (tmp_path / "c.yaml").write_text("seed: 1\nseed: 2\n")
    with pytest.raises(InputError, match='line 2: found duplicate key "seed"'):
        read_settings([tmp_path / "c.yaml"])


@pytest.mark.parametrize("text", ["experiments: &a {e: *a}", "plugins: &a [*a]"])
def test_a_config_that_contains_itself_is_refused(tmp_path, text):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match="contains itself"):
        read_settings([tmp_path / "c.yaml"])


@pytest.mark.parametrize(
    "line", ["a.yaml -n", "-n a.yaml", "--configfile a.yaml -n", "-n --configfile=a.yaml"]
)
def test_the_command_finds_its_config_anywhere_among_the_flags(line):
    flags = line.split()
    assert (take_config(flags).name, flags) == ("a.yaml", ["-n"])


def test_a_users_graph_leaves_no_k_to_sweep(in_tmp):
    (in_tmp / "edges.csv").touch()
    own = {"datasets": {"digits": {"base": "digits", "graph": "edges.csv"}}}
    assert [len(recipe["conditions"]) for recipe in recipes(config(own, sweep={"k": [3, 4]}))] == [
        1,
        2,
    ]


def test_ranges_reach_their_ends_without_rounding_noise():
    assert as_values({"from": "1e-3", "to": 1e3, "times": 10}) == [
        0.001,
        0.01,
        0.1,
        1,
        10,
        100,
        1000,
    ]
    assert as_values({"from": 1, "to": 1.3, "step": 0.1}) == [1, 1.1, 1.2, 1.3]


def test_a_shared_axis_is_whichever_option_a_method_has():
    lap, tcpa = recipes(config(set={"t/mu": 5, "k": 3}, sweep={"t/mu": [1]}))
    assert (lap["conditions"][0]["options"], tcpa["conditions"][0]["options"]) == (
        {"k": 3, "t": 1},
        {"k": 3, "mu": 1},
    )


def test_a_variants_own_options_outlast_set_sweep_and_tune():
    variants = {"methods": {"mine": {"base": "tcpa", "k": 7}}}
    _, mine = recipes(
        config(
            variants, methods=["lap", "mine"], set={"k": 3}, sweep={"k": [4, 5]}, tune={"k": [8]}
        )
    )
    assert [cell["options"] for cell in mine["conditions"]] == [{"k": 7}] and not mine["tuning"]


@pytest.mark.parametrize(
    "study", sorted(ROOT.glob("workflow/studies/*.yaml")), ids=lambda path: path.stem
)
def test_each_study_is_valid(study, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert make_plan(read_settings([study])).outputs("evaluate")


def test_classes_that_are_numbers_are_read_as_names_within_a_list_too(tmp_path):
    (tmp_path / "c.yaml").write_text("labeled: [{0: 1, others: 4}]")
    assert read_settings([tmp_path / "c.yaml"]) == {"labeled": [{"0": 1, "others": 4}]}
