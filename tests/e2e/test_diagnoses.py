"""Each example in examples/pairs has a slow function and a fast one, and the report says why."""

import pytest
from conftest import ROOT, line_of


@pytest.fixture
def explain(run, build):
    def explain_pair(name, slow, fast, *arguments, options=(), machine="cortex-a72", isa="aarch64"):
        source = ROOT / "examples/pairs" / name
        done = run(build(source, isa, "-g"), *arguments, machine=machine,
                   options=["--explain", "--function", slow, "--function", fast, *options])
        assert done.status == 0
        assert done.results["functions"][0]["name"] == slow
        assert done.results["lines"][0]["source"] == str(source)
        done.slow, done.fast = done.function(slow), done.function(fast)
        done.gain = done.slow["cycles"] / done.fast["cycles"]
        done.verdict = " ".join(done.stderr.split("Verdict")[1].split())
        done.is_at = lambda text: done.results["lines"][0]["line"] == line_of(source, text)
        return done
    return explain_pair


def share(row, *causes):
    return sum(row["cycles_by_cause"].get(cause, 0) for cause in causes) / row["cycles"]


def test_tiling_wins_and_moves_right_on_the_roofline(explain):
    done = explain("tiles.c", "naive", "tiled", "256", "16", options=["--set", "l2.size=128K"])
    assert done.gain > 3 and done.is_at("c[i * p.n + j] +=")
    assert done.slow["flops"] == done.fast["flops"] == 2 * 256 * 256 * 16
    naive, tiled = done.slow["roofline"], done.fast["roofline"]
    for level in ("l2", "dram"):
        assert tiled["intensity"][level] > 3 * naive["intensity"][level]
    assert share(done.slow, "l2", "dram") > 0.75 and "cache misses" in done.verdict
    assert naive["roof"] == "dram" and naive["precision"] == "single"
    assert naive["gflops"] <= naive["roof_gflops"] < tiled["roof_gflops"]


@pytest.mark.parametrize("machine, isa", [("cortex-a72", "aarch64"), ("zen5", "x86_64")])
def test_random_branches_are_charged_to_the_branch(explain, machine, isa):
    done = explain("branches.c", "shuffled", "sorted", machine=machine, isa=isa,
                   options=["--lift", "prediction,caches"])
    assert done.gain > 2.5 and done.is_at("if (bytes[i]")
    assert done.slow["mispredicts"] == pytest.approx(50000, rel=0.05)
    assert done.fast["mispredicts"] < 100
    assert done.results["lines"][0]["inlined"] == "keep_large"
    assert "mispredicted branches" in done.verdict
    kinds = done.results["topdown_tree"]["bad_speculation"]["children"]["mispredicts"]["children"]
    assert kinds["conditional"]["share"] > 0.4
    best, other = done.results["what_if"]
    assert best["name"] == "prediction" and other["saved"] < 0.02
    assert best["cycles"] == pytest.approx(2 * done.fast["cycles"], rel=0.35)


def test_a_list_waits_for_memory_where_an_array_is_prefetched(explain):
    done = explain("list.c", "list", "array")
    assert done.gain > 8 and done.is_at("node = node->next")
    assert share(done.slow, "dram") > 0.9 and "DRAM" in done.verdict
    assert done.slow["l1d_misses"] > 100 * done.fast["l1d_misses"]
    prefetch = done.results["caches"]["l1d"]["prefetch"]
    assert prefetch["accuracy"] > 0.95 and prefetch["coverage"] == pytest.approx(0.5, abs=0.03)


def test_a_power_of_two_stride_makes_conflict_misses(explain):
    done = explain("stride.c", "power_of_two", "padded", options=["--classify-misses"])
    assert done.gain > 2 and done.is_at("row = tight[row][0]")
    l1d = done.results["caches"]["l1d"]
    assert l1d["conflict"] > 0.99 * l1d["misses"] > 90000
    assert done.fast["conflict_misses"] < 100
    assert "conflicts: pad the rows" in done.verdict


def test_small_pages_miss_the_tlb(explain):
    done = explain("pages.c", "small_pages", "huge_pages", options=["--lift", "tlbs"])
    assert done.gain > 1.8 and done.is_at("link = *link")
    assert share(done.slow, "data_tlb") > 0.5 > 10 * share(done.fast, "data_tlb")
    assert done.slow["page_walks"] > 1000 * done.fast["page_walks"]
    assert "MADV_HUGEPAGE" in done.verdict
    assert done.results["what_if"][0]["cycles"] == pytest.approx(2 * done.fast["cycles"], rel=0.1)


@pytest.mark.parametrize("machine, isa", [("cortex-a72", "aarch64"), ("haswell", "x86_64")])
def test_vectors_do_the_same_flops_in_fewer_cycles(explain, machine, isa):
    done = explain("vectors.c", "scalar", "vectorised", machine=machine, isa=isa)
    assert 3 < done.gain < 4.5 and done.is_at("y.numbers[i] +=")
    assert done.slow["flops"] == done.fast["flops"] == 2 * 1024 * 100
    assert done.slow["l1_bytes"] == pytest.approx(12 * 1024 * 100, rel=0.01)
    assert done.slow["vector_share"] == 0 and done.fast["vector_share"] > 0.45
    assert "scalar: vectorise it" in done.verdict


def test_a_loop_that_width_limits_is_not_blamed_on_its_latency(explain):
    done = explain("vectors.c", "scalar", "vectorised", options=["--set", "core.width=1"])
    assert share(done.slow, "dependencies", "pipes", "l1d") < 0.05
    assert share(done.slow, "retiring") > 0.9
