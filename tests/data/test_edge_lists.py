"""Edge lists as they are published."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import load

from lapweave._utils.errors import InputError
from lapweave.cli.predict import predict
from lapweave.data.io.dispatch import source_of

pytestmark = pytest.mark.usefixtures("in_tmp")

EDGES = [(0, 1, 3), (1, 2, 0.5), (1, 3, 2)]


def listed(header, line):
    return header + "".join(line.format(*edge, row) + "\n" for row, edge in enumerate(EDGES))


WEIGHTED = {
    "usual names": listed("From,To,Value\n", "{0},{1},{2}"),
    "other names": listed("user,friend,edge_weight\n", "{0},{1},{2}"),
    "another order": listed("Weights,Type,Target,Source\n", "{2},Undirected,{1},{0}"),
    "no header": listed("", "{0} {1} {2}"),
    "comments": listed("% sym weighted\n% 3 4 4\n", "{0}  {1}\t{2}\n# more"),
    "networkx": listed("", "{0} {1} {{'weight': {2}}}"),
    "savetxt": listed("", "{0:.18e} {1:.18e} {2:.18e}"),
    "floats": listed("from,to,weight\n", "{0}.0,{1}.0,{2}"),
    "a hint for Excel": "sep=,\n0,1,3\n2,1,0.5\n3,1,2\n",
    "pandas": listed("0,1,2\n", "{0},{1},{2}"),
    "pandas with an index": listed(",0,1,2\n", "{3},{0},{1},{2}"),
    "R": listed('"V1" "V2" "V3"\n', '"{3}" {0} {1} {2}'),
}
PLAIN = {
    "no header": listed("", "{0},{1}"),
    "other names": listed("citing,cited\n", "{0},{1}"),
    "a year": listed("citing,cited,year\n", "{0},{1},202{3}"),
    "SNAP": listed("# Directed graph\n# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n", "{0}\t{1}"),
    "networkx": listed("", "{0} {1} {{}}"),
}


def graph(edges, nodes="node,label\n0,a\n3,b\n"):
    Path("edges.txt").write_text(edges)
    Path("nodes.csv").write_text(nodes)
    return load(graph="edges.txt", labels="nodes.csv")


def weights(data):
    W = data.edges.todok()
    return {(data.ids[i], data.ids[j]): w for (i, j), w in W.items() if data.ids[i] < data.ids[j]}


@pytest.mark.parametrize("form", WEIGHTED)
def test_weighted_edges_are_read_under_any_names_or_none(form):
    assert weights(graph(WEIGHTED[form])) == {(str(a), str(b)): w for a, b, w in EDGES}


@pytest.mark.parametrize("form", PLAIN)
def test_plain_edges_are_read_under_any_names_or_none(form):
    assert weights(graph(PLAIN[form])) == {(str(a), str(b)): 1 for a, b, _ in EDGES}
    assert source_of(Path("edges.txt"), "nodes.csv") == {"graph": "edges.txt"}


@pytest.mark.parametrize("header", ["", "person,friend\n"])
@pytest.mark.parametrize("first", ["ann,bob", "cy,di"])
def test_names_of_nodes_are_told_from_a_header(header, first):
    data = graph(f"{header}{first}\nbob,ed\nbob,flo\n", "name,label\ndi,a\ned,b\n")
    assert set(weights(data)) == {tuple(first.split(",")), ("bob", "ed"), ("bob", "flo")}


@pytest.mark.parametrize("nodes", ["0 a\n3 b\n", "paper,topic\n0,a\n3,b\n", "3,b\n1,\n0,a\n"])
def test_a_table_of_nodes_and_labels_needs_no_header(nodes):
    data = graph(PLAIN["no header"], nodes)
    assert dict(zip(data.ids, data.y, strict=True)) == {"0": 0, "1": -1, "2": -1, "3": 1}


def test_predict_takes_an_edge_list_for_its_data(capsys):
    Path("edges.txt").write_text("".join(f"{node} {node + 2}\n" for node in range(10)))
    Path("nodes.csv").write_text("node,label\n0,even\n1,odd\n")
    predict(Path("edges.txt"), Path("out.csv"), labels="nodes.csv")
    out = pd.read_csv("out.csv", index_col=0).sort_index()
    assert out["predicted"].tolist() == ["even", "odd"] * 6
    assert "Read 10 edges" in capsys.readouterr().out


def test_an_array_labels_the_nodes_by_number():
    Path("edges.txt").write_text("2 1\n1 0\n")
    np.save("y.npy", [5, -1, 7, 7])
    data = load(graph="edges.txt", labels="y.npy")
    assert dict(zip(data.ids, data.y, strict=True)) == {"0": 0, "1": -1, "2": 1, "3": 1}
    Path("edges.txt").write_text("4 3\n1 2\n")
    with pytest.raises(InputError, match=r"nodes 0 to 3, but edges\.txt has '4'"):
        load(graph="edges.txt", labels="y.npy")


def test_a_first_edge_without_its_weight_is_not_taken_for_a_header():
    with pytest.raises(InputError, match="row 1, column '3': an empty cell"):
        graph("0,1,\n1,3,0.5\n")


def test_two_columns_that_could_be_weights_get_a_message():
    with pytest.raises(InputError, match="could be weights"):
        graph(listed("from,to,count,score\n", "{0},{1},{2},1"))


@pytest.mark.parametrize(
    "text", ["id,x\n0,1\n1,1\n2,0\n", "x,y\n0.5,1.5\n0.5,0.5\n", "id,a,b\n0,5,5\n1,5,0\n2,0,5\n"]
)
def test_a_narrow_table_of_features_is_no_edge_list(text):
    Path("t.csv").write_text(text)
    Path("y.csv").write_text("id,label\n0,a\n1,b\n2,a\n")
    assert source_of(Path("t.csv"), "y.csv") == {"table": "t.csv"}
