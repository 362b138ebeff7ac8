from lapweave._utils import source_cache


def test_a_kept_result_serves_later_processes_but_never_other_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(source_cache, "PACKAGE", tmp_path)
    derived = []

    def length(source):
        derived.append(source)
        return len(source)

    def in_a_new_process(source):
        return source_cache.kept_by_source(length)(tmp_path / "a.py", source)

    assert [in_a_new_process(source) for source in (b"x", b"x", b"xy")] == [1, 1, 2]
    (entry,) = tmp_path.glob("__pycache__/*")
    entry.write_text("{")
    assert in_a_new_process(b"xy") == 2 and derived == [b"x", b"xy", b"xy"]
