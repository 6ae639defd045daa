"""The top-down tree, the caches' figures, what-ifs and energy."""

import pytest
from conftest import ROOT


@pytest.fixture
def words(build):
    return build(ROOT / "examples/words.cpp", "aarch64", "-static"), "300"


def leaves(nodes):
    for key, node in nodes.items():
        if "children" in node:
            assert sum(child["share"] for child in node["children"].values()) == pytest.approx(
                node["share"])
            yield from leaves(node["children"])
        else:
            yield key, node["share"]


def test_the_tree_and_the_caches_add_up(run, words):
    others = ["-m", "olympus", "-m", "cortex-a53"]
    done = run(*words, options=["--explain", "--classify-misses", *others])
    plain = run(*words, options=others).results
    for machine, unclassified in zip(done.results["machines"], plain["machines"]):
        assert machine["cycles"] == unclassified["cycles"]
        tree = machine["topdown_tree"]
        assert {key: node["share"] for key, node in tree.items()} == pytest.approx(
            machine["topdown"])
        assert sum(share for _, share in leaves(tree)) == pytest.approx(1)
        assert sum(machine["full_structures"].values()) == pytest.approx(
            machine["topdown"]["backend_bound"], abs=0.02)
        branches = machine["branches"]
        assert sum(branches["mispredicts_by_kind"].values()) == branches["mispredicts"]
        caches = machine["caches"]
        for level in ("l1i", "l1d", "l2", "l3"):
            kinds = ("compulsory", "capacity", "conflict", "coherence")
            assert sum(caches[level][kind] for kind in kinds) == caches[level]["misses"]
        assert caches["l2"]["global_miss_rate"] == pytest.approx(
            caches["l1d"]["miss_rate"] * caches["l2"]["miss_rate"])
        assert machine["timeline"][-1] == {"instructions": machine["instructions"],
                                           "cycles": machine["cycles"]}
    assert max(len(line) for line in done.stderr.splitlines() if "warning" not in line) <= 100


def test_the_access_time_follows_from_the_rates(run, words):
    results = run(*words, options=["--set", "l1d.latency=4", "--set", "l2.latency=20",
                                   "--set", "dram.latency_ns=100", "--set", "clock_ghz=2"]).results
    first, second = (results["caches"][level]["miss_rate"] for level in ("l1d", "l2"))
    assert results["average_access_cycles"] == pytest.approx(4 + first * (16 + second * 180))


@pytest.mark.parametrize("setting, structure", [
    ("core.rob=8", "rob"), ("core.int_renames=4", "int_renames"),
    ("core.load_queue=2", "load_queue"),
    ("core.store_queue=1", "store_queue"), ("core.branch_queue=1", "branch_queue")])
def test_a_small_structure_is_the_one_found_full(run, words, setting, structure):
    full = run(*words, options=["--set", setting]).results["full_structures"]
    assert full[structure] > 0.8 * sum(full.values())


def test_each_what_if_equals_a_run_with_its_settings(run, words):
    done = run(*words, options=["--what-if"])
    rows = done.results["what_if"]
    assert len(rows) == 10 and "machines" not in done.results and not done.results["warnings"]
    assert [row["saved"] for row in rows] == sorted((row["saved"] for row in rows), reverse=True)
    assert done.results["cycles"] == run(*words).results["cycles"]
    for row in rows:
        assert row["saved"] > -0.01 and row["text"] in done.stderr
        alone = run(*words, options=[f"--set={setting}" for setting in row["settings"]]).results
        assert alone["cycles"] == row["cycles"]
        misses = {"prediction": alone["branches"]["mispredicts"],
                  "caches": alone["caches"]["l1d"]["misses"] + alone["caches"]["l1i"]["misses"],
                  "tlbs": alone["caches"]["dtlb"]["misses"] + alone["caches"]["l2tlb"]["misses"]}
        assert misses.get(row["name"], 0) == 0


def test_energy_follows_the_counts_the_voltage_and_the_clock(run, words):
    def energy(*settings):
        results = run(*words, options=["--power-budget", "4 W", *(f"--set={s}" for s in settings)])
        assert "Energy (an estimate)" in results.stderr
        return results.results["energy"] | {"results": results.results}

    base, doubled = energy("energy.volts=0.9"), energy("energy.volts=1.8")
    parts = [base[f"{part}_joules"] for part in
             ("instruction_overhead", "arithmetic", "data_movement", "static")]
    assert base["estimate"] and sum(parts) == pytest.approx(base["joules"]) and min(parts) > 0
    assert base["dram_joules"] == pytest.approx(base["results"]["dram_bytes"] * 160e-12)
    assert doubled["instruction_overhead_joules"] == pytest.approx(4 * parts[0])
    assert doubled["static_joules"] == pytest.approx(2 * parts[3])
    assert doubled["dram_joules"] == base["dram_joules"]
    assert base["cores_within_budget"] == int(4 / base["core_watts"])
    assert base["cores_within_budget"] > doubled["cores_within_budget"]
    slow = energy("clock_ghz=1.15")
    assert slow["volts"] == pytest.approx(0.9 * 0.75)
    assert slow["core_watts"] < base["core_watts"] * 0.6
