"""`run --sample`, against the same programs timed in full."""

import json
import os
import shutil
import struct
import subprocess

import pytest
from conftest import CPUTWIN, Run, assert_fully_timed, cputwin

SAMPLE = ["--sample-period", "30K", "--sample-window", "2K"]
# The environment and the program's path move the stack, and with it the windows.
ENV = {"PATH": os.path.dirname(shutil.which("qemu-aarch64"))}


@pytest.fixture(scope="module")
def phases(build):
    def run_phases(mode, rounds, *options, machine="cortex-a72", isa="aarch64"):
        program = build("phases.c", isa, "-static", "-g")
        done = subprocess.run(
            [CPUTWIN, "run", "-m", machine, "--json", "-", *map(str, options), "--", "./phases",
             mode, str(rounds)], capture_output=True, stdin=subprocess.DEVNULL, timeout=120,
            env=ENV, cwd=os.path.dirname(program))
        assert done.returncode == 0, done.stderr
        return Run(0, done.stdout[:8], done.stderr.decode(), json.loads(done.stdout[8:]))
    return run_phases


@pytest.fixture(scope="module")
def full(phases):
    return phases("changing", 20)


@pytest.fixture(scope="module")
def sampled(phases):
    return phases("changing", 20, *SAMPLE)


def own_seconds(done):
    return struct.unpack("<d", done.stdout)[0]


def covers(results, reference, key="cycles"):
    interval = results["sampling"][key]
    return interval["low"] <= reference[key] <= interval["high"]


def assert_estimates(results, reference, most_margin=0.15, uncovered=0):
    """One draw may miss a 95% interval, so this allows three standard errors."""
    assert_fully_timed(results)
    assert results["sampling"]["timed_instructions"] < 0.5 * results["instructions"]
    assert 0 < results["sampling"]["margin"] < most_margin
    for key in "cycles", "seconds":
        assert covers(results, results, key)
        assert reference[key] == pytest.approx(
            results[key], rel=1.5 * results["sampling"]["margin"] + uncovered)


def test_counts_are_exact_and_the_rest_is_marked(full, sampled):
    results, reference = sampled.results, full.results
    assert_estimates(results, reference)
    assert results["instructions"] == reference["instructions"]
    assert results["kernel"] == reference["kernel"]
    assert results["elapsed_cycles"] == results["cycles"]
    assert results["topdown"] == pytest.approx(reference["topdown"], abs=0.04)
    assert results["branches"]["mispredicts"] == pytest.approx(
        reference["branches"]["mispredicts"], rel=0.2)
    for name in "quick", "slow", "guess":
        assert sampled.function(name)["instructions"] == full.function(name)["instructions"]
        assert sampled.function(name)["cycles"] == pytest.approx(
            full.function(name)["cycles"], rel=0.2)
    assert results["sampling"]["estimated"] and "sampling" not in reference
    assert "estimate" in sampled.stderr and "95% confidence interval" in sampled.stderr


def test_the_program_s_clock_shows_the_estimate(full, sampled):
    unseen = full.results["seconds"] - own_seconds(full)
    assert own_seconds(sampled) + unseen == pytest.approx(sampled.results["seconds"], rel=0.005)


def test_a_seed_repeats_and_the_intervals_cover(phases, full, sampled):
    runs = [phases("changing", 20, *SAMPLE, "--sample-seed", seed).results for seed in range(5)]
    assert runs[0] == sampled.results
    assert len({results["cycles"] for results in runs}) == len(runs)
    assert sum(covers(results, full.results) for results in runs) >= 4


def test_a_short_program_is_timed_whole(phases, full):
    done = phases("changing", 20, "--sample")
    sampling = done.results.pop("sampling")
    assert done.results == full.results and "too short to sample" in done.stderr
    assert not sampling["estimated"] and sampling["margin"] == 0


def test_a_program_with_the_sampler_s_period_is_not_aliased(phases):
    reference = phases("periodic", 100).results
    period = sum(row["instructions"] for row in reference["functions"][:2]) // 100
    results = phases("periodic", 100, "--sample-period", period, "--sample-window", "1K").results
    assert_estimates(results, reference)


@pytest.mark.parametrize("machine, settings", [
    ("cortex-a72", []), ("zen5", ["l2.size=256K"]), ("haswell", []),
], ids=["plain", "victim", "inclusive"])
def test_gaps_keep_the_outer_caches_warm(phases, machine, settings):
    options = [word for setting in settings for word in ("--set", setting)]
    reference = phases("resident", 8, *options, machine=machine).results
    results = phases("resident", 8, *options, "--sample-period", "200K", "--sample-window", "1K",
                     machine=machine).results
    assert results["sampling"]["timed_instructions"] < 0.1 * results["instructions"]
    assert results["cycles"] == pytest.approx(reference["cycles"], rel=0.05)


@pytest.mark.parametrize("mode, options, machine", [
    ("threads", [], "cortex-a72"), ("forks", [], "cortex-a72"), ("threads", ["--smt"], "zen5"),
])
def test_threads_and_processes(phases, mode, options, machine):
    reference = phases(mode, 8, *options, machine=machine).results
    done = phases(mode, 8, *options, *SAMPLE, machine=machine)
    assert_estimates(done.results, reference, 0.25, uncovered=0.04)
    assert done.warning("the interval does not cover")


@pytest.mark.parametrize("mode, rounds, is_timed", [
    ("light-sharing", 500, False), ("heavy-sharing", 10000, True)])
def test_shared_lines_are_scaled_and_a_fight_is_timed(phases, mode, rounds, is_timed):
    reference, results = (phases(mode, rounds, *more).results for more in ([], SAMPLE))
    share = results["sampling"]["timed_instructions"] / results["instructions"]
    assert share > 0.9 if is_timed else share < 0.5
    assert results["cycles"] == pytest.approx(reference["cycles"], rel=0.05)
    assert sum(line["misses"] for line in results["sharing"]) == pytest.approx(
        sum(line["misses"] for line in reference["sharing"]), rel=0.25)
    assert results["sharing"]


@pytest.mark.parametrize("mode, rounds, options", [
    ("markers", 8, []), ("changing", 20, ["--function", "guess"]),
    ("changing", 20, ["--skip", "1M", "--warm-up", "100K", "--max", "3M"]),
], ids=["markers", "function", "skip-and-max"])
def test_a_region_is_sampled(phases, mode, rounds, options):
    reference, done = (phases(mode, rounds, *options, *more) for more in ([], SAMPLE))
    assert_estimates(done.results, reference.results)
    assert done.results["instructions"] == reference.results["instructions"]
    assert done.results["elapsed_cycles"] == done.results["cycles"]
    assert own_seconds(done) == pytest.approx(own_seconds(reference), rel=0.15)


def test_each_machine_and_what_if_has_its_own_rate(phases, sampled):
    results = phases("changing", 20, *SAMPLE, "-m", "cortex-a53", "--lift", "prediction").results
    alone = phases("changing", 20, *SAMPLE, machine="cortex-a53").results
    first, second = results["machines"]
    assert first["sampling"] == sampled.results["sampling"]
    assert second["cycles"] == pytest.approx(alone["cycles"], rel=0.02)
    assert results["what_if"][0]["saved"] == pytest.approx(
        results["topdown"]["bad_speculation"], rel=0.4)


def test_an_exact_profile_agrees_with_the_totals(phases, sampled, tmp_path):
    folded, page = tmp_path / "stacks.txt", tmp_path / "run.html"
    done = phases("changing", 20, *SAMPLE, "--explain", "--folded", folded, "--html", page)
    cycles = done.results["cycles"]
    assert_fully_timed(done.results)
    assert cycles == sampled.results["cycles"]
    assert sum(int(line.split()[-1]) for line in folded.read_text().splitlines()) == cycles
    assert sum(line["cycles"] for line in done.results["lines"]) == pytest.approx(cycles, rel=0.01)
    assert done.function("guess")["calls"] == 20
    assert "95% confidence interval" in page.read_text() and "is an estimate" in page.read_text()
    assert done.function("main")["inclusive_cycles"] == pytest.approx(cycles, rel=0.03)


def test_a_recording_is_sampled_as_its_execution_is(build, tmp_path):
    command = ["--", build("phases.c", "x86_64", "-static", "-g"), "changing", "20"]
    sample = ["--sample-period", "200K", "--sample-window", "1K"]  # long enough to sprint
    for arguments in (["record", "-o", "trace", *command],
                      ["run", *sample, "--json", "live.json", *command],
                      ["run", *sample, "--json", "replay.json", "--trace", "trace"]):
        done = cputwin(arguments[0], "-m", "zen5", *arguments[1:], cwd=tmp_path, errors="replace")
        assert done.returncode == 0, done.stderr
    live, replay = (json.loads((tmp_path / f"{n}.json").read_text()) for n in ("live", "replay"))
    assert_fully_timed(replay)
    assert replay["sampling"] == live["sampling"] and live["sampling"]["estimated"]


def test_compare_does_not_call_sampling_error_a_regression(phases, full, sampled, tmp_path):
    def compare(*runs):
        for name, results in zip(("old.json", "new.json"), runs):
            (tmp_path / name).write_text(json.dumps(results))
        return cputwin("compare", "old.json", "new.json", "--fail-above", "0%", cwd=tmp_path)

    chance = compare(*sorted([full.results, sampled.results], key=lambda run: run["cycles"]))
    assert chance.returncode == 0 and "not surely above" in chance.stdout and "±" in chance.stdout
    assert compare(sampled.results, phases("changing", 25, *SAMPLE).results).returncode == 1
    damaged = compare(full.results, {**sampled.results, "sampling": {"cycles": {"low": "1"}}})
    assert damaged.returncode == 2 and "sampling.cycles" in damaged.stderr


@pytest.mark.parametrize("options, words", [
    (["--sample-period", "100"], "--sample-period"), (["--sample-window", "0"], "--sample-window"),
    (["--sample-period", "20K", "--sample-window", "10K"], "at least 6 windows"),
    (["--sample-seed", "x"], "--sample-seed"),
    (["--sample", "--classify-misses"], "does not go with --sample"),
    (["--sample", "--watch-line", "sink"], "does not go with --sample"),
])
def test_bad_options_are_refused(options, words):
    done = cputwin("run", "-m", "cortex-a72", *options, "--", "/bin/true")
    assert done.returncode == 125 and words in done.stderr
