"""ChampSim's traces: made here record by record and replayed, or recorded and read here."""

import bz2
import gzip
import json
import lzma
import os
import random
import re
import struct
import subprocess
import sys
from collections import Counter, namedtuple

import pytest

from conftest import CPUTWIN, ISAS, ROOT, cputwin

MACHINE = ROOT / "examples/champsim.yaml"
FORMAT = struct.Struct("<Q2B2s4s2Q4Q")
SP, FLAGS, IP = 6, 25, 26
CODE, DATA, ROUNDS = 0x400000, 0x7F0000000000, 1000
COMPRESSORS = {"gz": gzip.compress, "xz": lambda data: lzma.compress(data, preset=0),
               "bz2": bz2.compress}

Record = namedtuple("Record", "ip is_branch taken writes reads stores loads")


def pack(ip, writes=(), reads=(), stores=(), loads=(), taken=False):
    return FORMAT.pack(ip, IP in writes, taken, bytes(writes), bytes(reads), *(*stores, 0, 0)[:2],
                       *(*loads, 0, 0, 0, 0)[:4])


def unpack(data):
    return [Record(*fields[:3], set(fields[3]) - {0}, set(fields[4]) - {0},
                   [a for a in fields[5:7] if a], [a for a in fields[7:] if a])
            for fields in FORMAT.iter_unpack(data)]


def kind(record):
    """As ChampSim infers it."""
    reads, other = record.reads, record.reads - {SP, FLAGS, IP}
    if IP not in record.writes:
        return None
    if not reads - {IP}:
        return "jump"
    if reads == other:
        return "indirect jump"
    if IP in reads and SP not in reads | record.writes:
        return "conditional"
    if SP in reads & record.writes and FLAGS not in reads:
        return "return" if IP not in reads else "indirect call" if other else "call"
    return "other"


def loop(body, rounds=ROUNDS):
    """`body` gives each round's instructions, as pack's arguments after the address."""
    return b"".join(
        b"".join(pack(CODE + 4 * at, **fields) for at, fields in enumerate(
            [*body(i), dict(writes=[IP], reads=[IP, FLAGS], taken=True)]))
        for i in range(rounds))


def stream(rounds=ROUNDS):
    """Three instructions and one new line a round."""
    return loop(lambda i: [dict(writes=[3], reads=[4], loads=[DATA + 64 * i + 63]),
                           dict(writes=[4, FLAGS], reads=[4])], rounds)


def attempt(path, *options, machine=MACHINE):
    return cputwin("run", "-m", machine, "--trace", path, "--json", "-", *options)


@pytest.fixture
def replay(tmp_path):
    def replay_bytes(data, *options, **keywords):
        (tmp_path / "trace").write_bytes(data)
        done = attempt(tmp_path / "trace", *options, **keywords)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
    return replay_bytes


@pytest.fixture
def refusal(tmp_path):
    def refuse_bytes(data):
        (tmp_path / "trace").write_bytes(data)
        done = attempt(tmp_path / "trace")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (125, "", 1)
        return done.stderr
    return refuse_bytes


def test_every_record_is_counted_and_what_is_unknown_is_said(replay):
    results = replay(stream(20000))
    assert (results["instructions"], results["branches"]["count"]) == (60000, 20000)
    assert results["caches"]["l1d"]["accesses"] == results["caches"]["l1d"]["misses"] == 20000
    assert results["kernel"]["cycles"] == 0
    assert ["no opcodes" in warning for warning in results["warnings"]] == [True]


def test_compression_is_told_by_content_and_changes_nothing(replay):
    data = stream(3000)
    expected = replay(data)
    for compress in COMPRESSORS.values():
        assert replay(compress(data)) == expected
        assert replay(compress(data[:1001]) + compress(data[1001:])) == expected
    assert replay(gzip.compress(data) + bytes(512)) == expected
    piped = subprocess.run([CPUTWIN, "run", "-m", MACHINE, "--trace", "/dev/stdin", "--json", "-"],
                           input=data, capture_output=True, timeout=60)
    assert json.loads(piped.stdout)["cycles"] == expected["cycles"]


@pytest.mark.parametrize("options, instructions, misses", [
    (["--max", "1000"], 1000, 100),
    (["--warm-up", "301", "--max", "50001"], 50001, 0),
    (["--skip", "40000", "--warm-up", "0"], 20000, 100),
    (["--skip", "40000", "--warm-up", "150", "--max", "1025"], 1025, 50),
])
def test_warm_up_and_length_are_exact(replay, options, instructions, misses):
    data = loop(lambda i: [dict(loads=[DATA + 64 * (i % 100)]), {}], 20000)
    results = replay(data, *options)
    assert (results["instructions"], results["caches"]["l1d"]["misses"]) == (instructions, misses)
    assert results["threads"][0]["instructions"] == instructions
    assert len(results["warnings"]) == 1


def test_a_trace_that_is_too_short_says_so(replay):
    warnings = replay(stream(), "--warm-up=1000", "--max=5000")["warnings"]
    assert "after 2000 of the 5000" in warnings[1]
    assert "after 3000 instructions" in replay(stream(), "--skip=1G")["warnings"][0]


@pytest.mark.parametrize("fields, cycles", [
    (dict(writes=[200], reads=[200]), 1),
    (dict(writes=[3], reads=[3], loads=[DATA]), 5),  # a pointer chase
    (dict(writes=[3, FLAGS], reads=[3, 4], loads=[DATA]), 1),  # a sum
    (dict(writes=[3, 4], reads=[4], loads=[DATA]), 1),  # a base that steps on
    (dict(writes=[3, SP], reads=[SP], loads=[DATA]), 0.5),  # a pop
])
def test_chains_follow_the_registers(replay, fields, cycles):
    results = replay(loop(lambda i: [fields] * 10), "--warm-up=1100")
    assert results["cycles"] / 9000 == pytest.approx(cycles, rel=0.02)


def test_calls_and_returns_are_known_by_their_registers_alone(replay):
    """Pin marks neither as a branch."""
    def unmarked(record):
        return record[:8] + bytes(2) + record[10:]
    data = b"".join(unmarked(pack(at, [IP, SP], [IP, SP], stores=[DATA]))
                    + unmarked(pack(CODE + 0x1000, [IP, SP], [SP], loads=[DATA]))
                    for at in (CODE, CODE + 5, CODE + 7)) + pack(CODE + 12, [IP], taken=True)
    branches = replay(data * ROUNDS)["branches"]
    assert (branches["count"], branches["mispredicts"]) == (7 * ROUNDS, 0)


def test_a_branch_without_its_registers_is_pointed_out(replay):
    results = replay(FORMAT.pack(CODE, 1, 1, b"", b"", *[0] * 6) * 10)
    assert results["warnings"][1].startswith("10 records are marked as branches")


def test_any_sound_records_replay_on_any_machine_and_into_every_report(replay, tmp_path):
    generator = random.Random(1)
    data = b"".join(
        pack(generator.choice([CODE + i, generator.getrandbits(47) + 1, 2**64 - 1 - i % 9]),
             generator.choices([0, SP, IP, i % 256], k=2), generator.randbytes(4),
             *([generator.choice([0, generator.getrandbits(64)]) for _ in range(4)]
               for _ in range(2)), i % 2)
        for i in range(2000))
    outputs = [f"--{name}={tmp_path / name}" for name in ("html", "kanata", "callgrind", "csv")]
    results = replay(data, "-m", "zen5", "-m", "cortex-a53", "--explain", *outputs)
    assert results["instructions"] == 2000
    assert "does not say which instructions are floating-point" in (tmp_path / "html").read_text()
    assert results["machines"][2]["cycles"] == replay(data, machine="cortex-a53")["cycles"]
    assert "names 253 registers" in results["warnings"][1]


def test_a_cut_or_corrupt_record_is_reported_with_its_offset(refusal, replay):
    data = stream()
    assert "cut short: the record at offset 128000 has only 17" in refusal(data[:128017])
    assert "offset 128000 of its decompressed data" in refusal(gzip.compress(data[:128017]))
    for damage in (b"\xff" * 64, bytes(64), b"\x55" * 8):
        broken = data[:128000] + damage + data[128000 + len(damage):]
        assert "corrupt: the record at offset 128000" in refusal(broken)
    assert replay(broken, "--max=2000")["instructions"] == 2000


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_damaged_compression_is_reported_with_its_offset(refusal, ending):
    data = COMPRESSORS[ending](stream(5000))
    for size in (20, len(data) // 2, len(data) - 1):
        found = re.search(r"cut short.* at offset (\d+)", refusal(data[:size]))
        assert size - 16 <= int(found[1]) <= size
    for at in (len(data) // 2, len(data) - 6):
        assert re.search(r"corrupt.* at offset \d+",
                         refusal(data[:at] + bytes([data[at] ^ 4]) + data[at + 1:]))


def test_what_is_no_trace_is_named(refusal, build, tmp_path):
    program = build("champsim.c", "aarch64", "-static")
    cputwin("record", "--max=100", "-o", tmp_path / "own", "--", program)
    cloudsuite = b"".join(pack(CODE + i) + bytes(32) for i in range(100))
    for data, words in [(b"", "is empty"), (gzip.compress(b""), "is empty"),
                        (b"hello\n", "not a trace"), (MACHINE.read_bytes(), "not a trace"),
                        (bytes(4096), "not a trace"), (cloudsuite, "CloudSuite"),
                        (open(program, "rb").read(), "is a program"),
                        (gzip.compress((tmp_path / "own").read_bytes()), "cputwin record")]:
        assert words in refusal(data)
    assert "Is a directory" in attempt(tmp_path).stderr
    assert "No such file" in attempt(tmp_path / "absent").stderr


def record(path, program, *options, arguments=(), **keywords):
    return cputwin("record", "--champsim", "-o", path, *options, "--", program, *arguments,
                   **keywords)


def symbols(program):
    lines = subprocess.run(["nm", "-S", program], capture_output=True, text=True).stdout
    return {fields[3]: range(int(fields[0], 16), int(fields[0], 16) + int(fields[1], 16))
            for fields in map(str.split, lines.splitlines()) if len(fields) == 4}


@pytest.mark.parametrize("isa", ISAS)
def test_a_recording_has_the_program_s_branches_and_addresses(build, replay, tmp_path, isa):
    program = build("champsim.c", isa, "-static")
    assert record(tmp_path / "out", program).returncode == 3
    data, at = (tmp_path / "out").read_bytes(), symbols(program)
    records = unpack(data)
    for name, expected in {"calls": {"call": 2 * ROUNDS, "indirect call": ROUNDS,
                                     "conditional": ROUNDS, "return": 1},
                           "jumps": {"jump": ROUNDS}, "leaf": {"return": 3 * ROUNDS},
                           "jumps_indirectly": {"indirect jump": ROUNDS}}.items():
        assert Counter(kind(r) for r in records if r.ip in at[name] and r.is_branch) == expected
    for this, following in zip(records, records[1:]):
        assert kind(this) != "other" and this.is_branch == bool(kind(this))
        assert this.taken or 0 <= following.ip - this.ip <= 15
    in_leaf = [r for r in records if r.ip in at["leaf"]]
    assert sum(r.loads.count(at["counter"].start) for r in in_leaf) == 3 * ROUNDS
    assert sum(r.stores.count(at["counter"].start) for r in in_leaf) == 3 * ROUNDS
    if isa == "x86_64":
        assert [a for r in records for a in r.loads if a in at["from"]] == list(at["from"][::64])
        assert [a for r in records for a in r.stores if a in at["to"]] == list(at["to"][::64])
    assert replay(data)["branches"]["count"] == sum(r.is_branch for r in records)


def test_a_recording_is_cut_and_compressed_as_asked(build, tmp_path):
    program = build("champsim.c", "aarch64", "-static")
    record(tmp_path / "all", program)
    expected = (tmp_path / "all").read_bytes()[64 * 1001:64 * 6002]
    for ending, decompress in {"raw": bytes, "gz": gzip.decompress, "xz": lzma.decompress,
                               "bz2": bz2.decompress}.items():
        path = tmp_path / f"part.{ending}"
        assert "Wrote" in record(path, program, "--skip=1001", "--max=5001").stderr
        assert decompress(path.read_bytes()) == expected


def test_a_program_that_ends_just_after_max_always_ends_alike(build, tmp_path):
    program = build("champsim.c", "aarch64", "-static")
    for _ in range(12):
        done = record(tmp_path / "out", program, "--max=5001")
        assert done.returncode == 0 and "ended after --max" in done.stderr, done.stderr


def test_a_recording_says_what_it_leaves_out(build, tmp_path):
    program = build("champsim.c", "aarch64", "-static")
    done = record(tmp_path / "out", program, "--max=1G", arguments=["fork"])
    assert "holds one thread" in done.stderr and "ended with only" in done.stderr
    leaf = symbols(program)["leaf"].start
    assert sum(r.ip == leaf for r in unpack((tmp_path / "out").read_bytes())) == 3 * ROUNDS


def test_a_failed_recording_leaves_the_earlier_file(build, tmp_path):
    program, path = build("champsim.c", "aarch64", "-static"), tmp_path / "out"
    path.write_text("earlier")
    done = record(path, program, "--skip=1G")
    assert done.returncode == 2 and "lower --skip" in done.stderr
    assert os.listdir(tmp_path) == ["out"] and path.read_text() == "earlier"
    done = record("/dev/full", program)
    assert done.returncode == 2 and "No space left" in done.stderr


def test_the_benchmark_skips_without_champsim():
    done = subprocess.run([sys.executable, "-B", ROOT / "bench/champsim.py"], capture_output=True,
                          text=True, env={"PATH": os.environ["PATH"]}, timeout=60)
    assert done.returncode == 0 and done.stdout.startswith("skipped")
