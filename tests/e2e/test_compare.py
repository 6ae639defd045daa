"""`cputwin compare`, on two real runs and on edited copies of them."""

import json
import shutil

import pytest
from conftest import cputwin


@pytest.fixture(scope="module")
def runs(build, tmp_path_factory):
    """Of two builds with different names, in different folders, each on two machines."""
    results = []
    for name, flags in ("prog-old", []), ("prog-new", ["-DNEW"]):
        program = tmp_path_factory.mktemp(name) / name
        shutil.copy(build("versions.c", "aarch64", "-static", *flags), program)
        done = cputwin("run", "-m", "cortex-a72", "-m", "cortex-a53", "--json", "-", "--", program)
        results.append(json.loads(done.stdout))
    return results


@pytest.fixture
def old(runs):
    """The old run, on its first machine."""
    return {**{key: value for key, value in runs[0].items() if key != "machines"}, "warnings": []}


@pytest.fixture
def compare(tmp_path):
    def compare_runs(old, new, *options):
        for name, results in ("old.json", old), ("new.json", new):
            data = results if isinstance(results, bytes) else json.dumps(results).encode()
            (tmp_path / name).write_bytes(data)
        return cputwin("compare", "old.json", "new.json", *options, cwd=tmp_path)
    return compare_runs


def test_the_function_that_slowed_is_named_on_every_machine(runs, compare, tmp_path):
    done = compare(*runs, "--fail-above", "2%", "--json", "out.json")
    results = json.loads((tmp_path / "out.json").read_text())
    assert (done.returncode, results["passed"], results["limit"]) == (1, False, 0.02)
    assert [c["machine"] for c in results["comparisons"]] == ["cortex-a72", "cortex-a53"]
    for found, before, after in zip(results["comparisons"], *(r["machines"] for r in runs)):
        change = after["cycles"] - before["cycles"]
        assert found["change"] == pytest.approx(change / before["cycles"])
        first = found["functions"][0]
        assert (first["name"], first["file"], first["status"]) == ("stir", "prog-new", "changed")
        assert first["share"] == pytest.approx(1, abs=0.05)
        assert {f["name"]: f["status"] for f in found["functions"] if f["status"] != "changed"
                and abs(f["share"]) > 0.01} == {"fresh": "new", "stale": "vanished"}
        assert sum(f["cycles"]["difference"] for f in found["functions"]) == change
        assert sum(c["cycles"]["difference"] for c in found["causes"]) == pytest.approx(
            change, abs=20)
    assert done.stdout.count("FAIL: cycles +") == 2
    assert "stale in prog-old (vanished)" in done.stdout
    assert compare(*runs).returncode == compare(*runs[::-1], "--fail-above=0%").returncode == 0


def test_one_slower_machine_fails_the_gate(runs, compare):
    mixed = {**runs[0], "machines": [runs[1]["machines"][1], runs[0]["machines"][0]]}
    done = compare(runs[0], mixed, "--fail-above=2")
    assert done.returncode == 1 and "PASS: cycles unchanged on cortex-a72" in done.stdout


@pytest.mark.parametrize("limit, cycles, status", [
    (["2%"], 102000, 0), (["2"], 102001, 1), (["2.5 %"], 102500, 0),
    (["0.29", "%"], 100290, 0), (["0"], 100001, 1)])
def test_the_limit_is_exact(old, compare, limit, cycles, status):
    done = compare({**old, "cycles": 100000}, {**old, "cycles": cycles}, "--fail-above", *limit)
    assert done.returncode == status and "+2.00% on cortex-a72, above" not in done.stdout


def test_time_is_judged_where_cycles_would_mislead(old, compare):
    faster = {**old, "cycles": 2 * old["cycles"], "seconds": old["seconds"] / 2}
    for change, reason in (({"threads": 2 * old["threads"]}, "several threads"),
                           ({"clock_ghz": 9}, "the clocks differ")):
        done = compare(old, {**faster, **change}, "--fail-above=2%")
        assert done.returncode == 0 and reason in done.stdout
        assert "PASS: simulated time -50.00%" in done.stdout
    assert compare(old, faster, "--fail-above=2%").returncode == 1
    assert compare(old, faster, "--fail-above=0%", "--metric=instructions").returncode == 0


@pytest.mark.parametrize("change, cause", [
    ({"signal": 9, "exit_status": 137}, "new.json was ended by signal 9"),
    ({"exit_status": 3}, "status 0 in old.json, but 3 in new.json"),
    ({"cycles": 0}, "counted no cycles")])
def test_an_unfinished_run_cannot_pass(old, compare, change, cause):
    new = {**old, **change}
    gated, plain = compare(old, new, "--fail-above=2%"), compare(old, new)
    assert (gated.returncode, gated.stdout) == (2, "") and cause in gated.stderr
    assert plain.returncode == 0 and cause in plain.stdout


def test_unlike_runs_are_warned_of(old, compare):
    unlike = {**old, "machine": "zen5", "isa": "x86_64", "region": {"function": "stir"},
              "command": ["prog", "big"], "warnings": ["a process was not timed"]}
    done = compare(old, unlike, "--fail-above=2%")
    assert done.returncode == 0 and "warning: " not in compare(old, old).stdout
    for warning in ("the machines differ, cortex-a72 then zen5", "instruction sets differ",
                    "the regions differ", "arguments differ", "new.json: a process was not timed"):
        assert warning in done.stdout


def test_other_settings_under_one_name_are_warned_of(old, build, compare):
    program = build("versions.c", "aarch64", "-static")
    done = cputwin("run", "-m", "cortex-a72", "--set", "core.rob=64", "--json", "-", "--", program)
    new = json.loads(done.stdout)
    assert "cortex-a72 had other settings" in compare(old, new).stdout
    del old["machine_digest"]
    for done in compare(old, new), compare(new, old):
        assert done.returncode == 0 and "machines differ" not in done.stdout


def test_functions_match_by_name_and_file(old, compare):
    def having(*rows):
        return {**old, "functions": [{"name": name, "file": file, "cycles": cycles,
                                      "instructions": 1} for name, file, cycles in rows]}
    before = having(("init", "/a/one", 10), ("init", "/a/libc.so", 20), ("one+0x40", "/a/one", 30),
                    ("\x1b[2J%s\nPASS", "", 1))
    after = having(("init", "/b/two", 11), ("init", "/b/libc.so", 22), ("two+0x40", "/b/two", 39))
    results = json.loads(compare(before, after, "--json=-").stdout)
    assert [(f["name"], f["file"], f["cycles"]["difference"])
            for f in results["comparisons"][0]["functions"]] == [
        ("two+0x40", "two", 9), ("init", "libc.so", 2), ("\x1b[2J%s\nPASS", "", -1),
        ("init", "two", 1)]
    assert "matched by address" in results["warnings"][0]
    assert "?[2J%s?PASS (vanished)" in compare(before, after).stdout


def test_files_from_windows_are_read(old, compare):
    text = json.dumps(old, indent=2).replace("\n", "\r\n")
    assert "cycles unchanged" in compare(text.encode("utf-8-sig"), text.encode("utf-16")).stdout


def test_bad_files_are_refused(runs, old, compare):
    for bad, cause in [
            (json.dumps(old).encode()[:900], "cut short"),
            (b"hello\n{}", "line 1 is not JSON"), ([], "'cycles' is missing"),
            ({"format_version": 1, "parameters": {}}, "results of `cputwin probe`"),
            ({**old, "format_version": 2}, "needs a newer cputwin"),
            ({**old, "cycles": "12"}, "'cycles' must be a number"),
            ({**old, "functions": [{"name": "f"}]}, "item 1 of functions")]:
        done = compare(old, bad)
        assert (done.returncode, done.stdout) == (2, "")
        assert "new.json: " in done.stderr and cause in done.stderr
    assert "no machine in common" in compare(runs[0], {**old, "machine": "zen5"}).stderr


@pytest.mark.parametrize("option, cause", [
    ("--fail-above=0.02", "could mean 0.02% or 2%"), ("--fail-above=2,5%", "decimal point"),
    ("--fail-above=-2%", "how much slower"), ("--fail-above=", "such as 2%"),
    ("--metric=ipc", "cycles, seconds or instructions"),
    ("--json=old.json", "also an input"), ("third.json", "give two files")])
def test_bad_options_are_refused(old, compare, option, cause):
    done = compare(old, old, option)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
