"""Costs by function, line, instruction and stack, and the files that carry them."""

import csv
import re
import shutil
import subprocess
from collections import Counter

import pytest
from conftest import ISAS, ROOT, line_of

SOURCE = ROOT / "tests/programs/regions.cpp"


def folded(path):
    stacks = Counter()
    for stack, cycles in (line.rsplit(" ", 1) for line in path.read_text().splitlines()):
        stacks[stack] += int(cycles)
    return stacks


@pytest.mark.parametrize("isa", ISAS)
def test_stacks_follow_every_kind_of_call(run, build, tmp_path, isa):
    program = build(SOURCE, isa, "-g")
    done = run(program, "calls", options=["--folded", "stacks", "--csv", "lines.csv"])
    results, stacks = done.results, folded(tmp_path / "stacks")
    with open(tmp_path / "lines.csv", newline="") as table:
        lines = list(csv.DictReader(table))
    assert sum(stacks.values()) == results["cycles"]
    for key, total in [("cycles", results["cycles"]), ("instructions", results["instructions"]),
                       ("mispredicts", results["branches"]["mispredicts"]),
                       ("l1d_misses", results["caches"]["l1d"]["misses"]),
                       ("l1i_misses", results["caches"]["l1i"]["misses"]),
                       ("kernel_cycles", results["kernel"]["cycles"]),
                       ("dram_bytes", results["dram_bytes"])]:
        assert sum(row[key] for row in results["functions"]) == total
        assert sum(int(row[key]) for row in lines) == total

    ends = {stack.split(";main;")[1] for stack in stacks if stack.endswith(";spin")}
    assert {end for end in ends if ";handle;" not in end} == {
        "spin", "calls;shapes::box<long>::fill(long);spin", "calls;tail_caller;spin",
        "calls;recurse;spin", "calls;last;spin"}
    assert any(";calls;library_tail_caller;" in stack for stack in stacks)
    recurse = done.function("recurse")
    assert recurse["calls"] == 10
    assert recurse["inclusive_cycles"] == sum(
        cycles for stack, cycles in stacks.items() if ";recurse" in stack)
    hottest = next(row for row in results["lines"] if row["function"] == "spin")
    assert (hottest["line"], hottest["inlined"]) == (line_of(SOURCE, "the inlined line"), "step")

    plain = run(program, "calls").results
    assert (plain["attribution"], results["attribution"]) == ("sampled", "exact")
    assert ([(row["name"], row["cycles"]) for row in plain["functions"]]
            == [(row["name"], row["cycles"]) for row in results["functions"]])


def test_annotate_shows_source_and_assembly_from_a_separate_debug_file(run, build, tmp_path):
    shutil.copy(build(SOURCE, "aarch64", "-g"), tmp_path / "split")
    for arguments in (["--only-keep-debug", "split", "split.debug"],
                      ["--strip-all", "--add-gnu-debuglink=split.debug", "split"]):
        subprocess.run(["aarch64-linux-gnu-objcopy", *arguments], cwd=tmp_path, check=True)
    done = run("./split", "markers",
               options=["--annotate", "spin", "--annotate", "spun", "--annotate", "box::fill"])
    spin = done.function("spin")
    assert sum(row["cycles"] for row in spin["code"]) == spin["cycles"]
    assert max(row["instructions"] for row in spin["code"]) == 3000
    line = line_of(SOURCE, "the inlined line")
    assert re.search(rf"3000 .* {line} +sink = sink \+ i;", done.stderr)
    assert f"(step, inlined at regions.cpp:{line_of(SOURCE, ' step(i);')})" in done.stderr
    branch = next(row for row in spin["code"] if row["text"].startswith("b.ne"))
    assert branch["text"].split()[1] in [row["address"] for row in spin["code"]]
    assert "the nearest is 'spin'" in done.warning("'spun'")


def test_the_default_report_names_the_hottest_line(run, build):
    done = run(build(SOURCE, "aarch64", "-g"), "threads")
    line = line_of(SOURCE, "the inlined line")
    assert f"spin (regions), most at regions.cpp:{line}\n" in done.stderr
    assert done.results["lines"][0]["line"] == line


def test_generated_code_is_reported_by_address(run, build):
    done = run(build(SOURCE, "aarch64", "-g"), "generated",
               options=["--explain", "--function", "run_a_copy", "--annotate", "[generated code]"])
    hottest = done.results["lines"][0]
    assert (hottest["function"], hottest["source"]) == ("[generated code]", None)
    assert 0 <= int(hottest["address"], 16) - int(done.stdout.split()[0], 16) < 64
    assert f"generated code+{hottest['address']}" in done.stderr
    assert "subs x0, x0, #1" in done.stderr


def test_callgrind_annotate_reads_the_profile(run, build, tmp_path):
    done = run(build(SOURCE, "aarch64", "-g"), "calls",
               options=["--callgrind", "profile", "--function", "calls"])

    def read(*options):
        shown = subprocess.run(["callgrind_annotate", "--show=Cycles", "--threshold=100",
                                "--show-percs=no", *options, tmp_path / "profile"],
                               capture_output=True, text=True, check=True, cwd="/")
        assert shown.stderr == ""
        return shown.stdout

    own, inclusive = read("--auto=yes"), read("--inclusive=yes", "--auto=no")
    assert re.search(rf"{done.results['cycles']:,} +PROGRAM TOTALS", own)
    assert re.search(rf"{done.function('spin')['cycles']:,} +\S+regions.cpp:spin ", own)
    assert re.search(r"[\d,]+ +sink = sink \+ i;", own)
    for name in ("recurse", "tail_caller"):
        assert re.search(rf"{done.function(name)['inclusive_cycles']:,} +\S+:{name} ", inclusive)


@pytest.mark.parametrize("machine, isa", [("zen5", "x86_64"), ("five-stage", "riscv64")])
def test_a_kanata_log_has_each_instruction_of_the_window(run, build, tmp_path, machine, isa):
    done = run(build(SOURCE, isa, "-g"), "markers", machine=machine,
               options=["--kanata", "log", "--kanata-count", "2000", "--max", "2000"])
    header, *commands = [line.split("\t") for line in (tmp_path / "log").read_text().splitlines()]
    assert header == ["Kanata", "0004"]
    live, stages, retired, cycle, arrows = set(), {}, [], 0, 0
    for name, *fields in commands:
        if name in ("C", "C="):
            cycle += int(fields[0])
        elif name == "I":
            assert int(fields[0]) == len(stages)
            live.add(fields[0])
            stages[fields[0]] = []
        else:
            assert fields[0] in live and len(fields) == 3
        if name == "S":
            stages[fields[0]].append(fields[2])
        if name == "W":
            assert fields[1] in live and int(fields[1]) < int(fields[0])
            arrows += 1
        if name == "R":
            live.remove(fields[0])
            retired.append(int(fields[1]))
    assert retired == list(range(2000)) and arrows > 500
    assert all(own == ["F", "Ds", "X", "Cm"] for own in stages.values())
    # The region's cycles include the wait for its first fetch, which the log begins with.
    assert cycle == pytest.approx(done.results["cycles"], abs=600)


def test_names_and_source_stay_text_in_the_table(run, tmp_path):
    (tmp_path / "=a,b.c").write_bytes(
        b'\xef\xbb\xbfint odd(void) __asm__("\\"=1+2;x\\"");\r\n'
        b'volatile int n;\r\nint odd(void) {\r\n'
        b'\t++n; /* "\xe9\x1b[2J" */\r\nreturn 0; }\r\nint main(void) { return odd(); }\r\n')
    subprocess.run(["aarch64-linux-gnu-gcc", "-g", "-static", "./=a,b.c"], cwd=tmp_path, check=True)
    done = run("./a.out", options=["--csv", "t.csv", "--folded", "f", "--annotate", "=1+2;x"])
    with open(tmp_path / "t.csv", newline="", encoding="utf-8") as table:
        row = next(row for row in csv.DictReader(table) if row["place"].endswith("b.c:4"))
    assert (row["function"], row["place"]) == ("'=1+2;x", "'=a,b.c:4")
    assert row["text"] == "'++n; /* \"\ufffd?[2J\" */"
    assert any(stack.endswith(";main;=1+2:x") for stack in folded(tmp_path / "f"))
    assert "++n;" in done.stderr and "\x1b" not in done.stderr
