format_version: 1
description: NVIDIA Olympus, as in Vera at 3.3 GHz
checked: against Chips and Cheese's microbenchmarks only; no program-level result is public

sources:
  power: not measured; a busy core is taken to draw 3.5 W at an IPC of 2.8, 60% of it as overhead and 25% static
  cc: Chips and Cheese, "NVIDIA's Olympus Core"
  jc: Jiajie Chen, jiegec/cpu
  model: LLVM 22's Olympus scheduling model
  unknown: not public; scaled from Neoverse V2 and Cortex-X925
  tables: no predictor sizes are public; TAGE stands in for its neural predictor
  kernel: a typical cost under Linux on a core of this class; not measured
  pairs: Chips and Cheese found three pair queues behind a non-scheduling queue; their sizes are guesses
  foreign: Olympus has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: cc}
clock_ghz: {value: 3.3, published: cc}
qemu:
  cpu:
    value: max,sve-default-vector-length=16,sme=off,pauth-impdef=on
    estimated: QEMU has no Olympus; this has its extensions and its 128-bit SVE

core:
  width: {value: 10, published: jc}
  rob: {value: 1024, estimated: Chips and Cheese saw over 1000 NOPs in flight}
  all_renames: {value: 606, measured: cc}
  int_renames: {value: 606, estimated: no smaller than the common limit}
  vector_renames: {value: 640, estimated: "halves of 320 entries, fewer than Zen 5's and enough for 606 scalars"}
  renames_per_vector: {value: 2, measured: cc}
  load_queue: {value: 256, estimated: unknown}
  store_queue: {value: 128, estimated: unknown}
  forward_cycles: {value: 4, measured: cc}
  partial_forward_cycles: {value: 12, measured: cc}
forward:
  measured: cc
  upper_half_cycles: 5
  inside_cycles: 12
  split_bytes: 32
  vector_split_bytes: 16
  split_cycles: {value: 8, estimated: "Chips and Cheese saw it slow down; taken to cost as much as a failure"}
rename:
  move_chain: {value: 1, fitted: gives the little over one dependent move a cycle that Chips and Cheese measured}
  zero_idioms: {value: true, llvm: model}
fusion: {branches: compares, aes: true, literals: true, llvm: "LLVM 22's features for Olympus"}

fetch:
  bytes_per_cycle: {value: 128, published: cc}
  queue: {value: 48, published: cc}
  run_ahead: {value: 16, estimated: enough to hide the L2's latency}
  refill_bytes_per_cycle: {value: 32, measured: cc}

branch:
  mispredict_cycles: {value: 12, estimated: not public; LLVM's 10 is copied from Neoverse V2}
  decode_redirect_cycles: {value: 7, estimated: the fetch and decode stages}
  return_stack: {value: 32, estimated: unknown}
btb1:
  entries: {value: 768, fitted: the lines in the 48 KB of code that Chips and Cheese ran at this rate}
  region_bytes: {value: 64, estimated: "the limit is a footprint, so an entry is taken to be a line"}
  ways: {value: 6, estimated: unknown}
  cycles: {value: 0.5, measured: cc}
btb2:
  entries: {value: 16384, measured: cc}
  ways: {value: 8, estimated: unknown}
  cycles: {value: 4, measured: cc}
tage:
  estimated: tables
  base_entries: 16384
  tables: 8
  entries: {value: 5632, fitted: gives the 48K outcomes that Chips and Cheese found 512 branches to learn}
  banks: {value: 7, fitted: gives the 5K to 6K that they found for one branch}
  min_history: 2
  max_history: 128
indirect: {predictor: ittage, tables: 4, entries: 1024, min_history: 2, max_history: 48, estimated: tables}

l1i:
  size: {value: 64K, published: cc}
  ways: {value: 4, published: cc}
  miss_slots: {value: 16, estimated: unknown}
l1d:
  size: {value: 96K, published: cc}
  ways: {value: 6, published: cc}
  latency: {value: 4, published: cc}
  miss_slots: {value: 19, measured: cc}
  prefetch_slots: {value: 16, estimated: prefetches do not seem to take the slots of demand misses}
  write_streaming: {value: 4, estimated: as on Arm's cores}
l2:
  size: {value: 2M, published: cc}
  ways: {value: 8, published: cc}
  latency: {value: 10, measured: cc}
  miss_slots: {value: 51, measured: cc}
  bytes_per_cycle: {value: 64, estimated: unknown}
l3:
  size: {value: 164M, published: cc}
  ways: {value: 16, estimated: unknown}
  latency: {value: 121, measured: cc}
  miss_slots: {value: 64, estimated: more than the L2 can ask for}
  bytes_per_cycle: {value: 32, estimated: above the 27 that the L2's miss slots allow}
dram:
  latency_ns: {value: 130, estimated: not public; typical of LPDDR5X behind a large mesh}
  bandwidth_gbs: {value: 60, estimated: more than one core's miss slots can draw}
prefetch:
  streams: {value: 32, estimated: no prefetcher sizes are public}
  l1_distance: {value: 8, estimated: enough to hide the L2's latency}
  l2_distance: {value: 64, estimated: enough to keep the L2's miss slots full}
  stream_trackers: {value: 8, estimated: no prefetcher sizes are public}
  stream_distance: {value: 64, estimated: enough to keep the L2's miss slots full}
  instruction_lines: {value: 4, estimated: stands in for its decoupled fetch}

itlb: {entries: 64, published: cc}
dtlb: {entries: 112, published: cc}
l2tlb:
  entries: {value: 3072, published: cc}
  ways: {value: 6, estimated: unknown}
  latency: {value: 5, estimated: as measured on Neoverse V2}
page:
  size: {value: 64K, published: cc}
  huge_size: {value: 2M, published: "the Arm architecture's contiguous runs of 64 KB pages"}
  levels: {value: 3, published: "the Arm architecture, for 48-bit addresses"}
  walkers: {value: 4, estimated: unknown}

chip:
  cores: {value: 88, published: cc}
  cluster: {value: 1, estimated: each core is taken to be a stop of a mesh}
dram.chip_gbs: {value: 1000, estimated: typical of a wide LPDDR5X interface}
coherence: {far_ns: 45, hop_ns: 1.5, estimated: a little slower than a hit in the L3}
smt:
  kind: {value: partitioned, measured: cc}
  btb2_cycles: {value: 5, measured: cc}
  move_chain: {value: 4, fitted: gives the 1.7 dependent moves a cycle that Chips and Cheese measured for each thread}

energy:
  reference_ghz: {value: 3.3, estimated: power}
  instruction_pj: {value: 230, estimated: power}
  static_watts: {value: 0.88, estimated: power}
  scale: {value: 0.12, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 400
  clock_read_cycles: 70
  copy_cycles_per_byte: 0.12
  page_fault_cycles: 5000

# Four memory pipes, of which two can also store.
pipes:
  value: [s0, s1, s2, s3, s4, s5, m0, m1, b0, b1, b2, b3, ld0, ld1, ls0, ls1, d0, d1,
          v4, v5, v1, v2, v3, v0]
  llvm: model

schedulers:
  integer0: {entries: 25, pipes: [s0, s1], measured: cc}
  integer1: {entries: 25, pipes: [s2, s3], measured: cc}
  integer2: {entries: 25, pipes: [s4, s5], measured: cc}
  multi_cycle: {entries: 25, pipes: [m0, m1], measured: cc}
  branch: {entries: 50, pipes: [b0, b1, b2, b3], estimated: unknown}
  memory: {entries: 100, pipes: [ld0, ld1, ls0, ls1], estimated: unknown}
  vector0: {entries: 28, backlog: 24, pipes: [v0, v1], estimated: pairs}
  vector1: {entries: 28, backlog: 24, pipes: [v2, v3], estimated: pairs}
  vector2: {entries: 28, backlog: 24, pipes: [v4, v5], estimated: pairs}

classes:
  llvm: model
  int_alu: {latency: 1, pipes: &integer [s0, s1, s2, s3, s4, s5, m0, m1]}
  int_shift: {latency: 1, pipes: *integer}
  int_scaled: {latency: 1, pipes: *integer}
  int_shifted: {latency: 2, pipes: [m0, m1]}
  int_logic_shifted: {latency: 1, pipes: *integer}
  int_select: {latency: 1, pipes: *integer}
  int_insert: {latency: 2, pipes: [m0, m1]}
  int_funnel: {latency: 3, pipes: [m0, m1]}
  int_bits: {latency: 1, pipes: *integer}
  int_mul32:
    latency: 2
    pipes: [m0, m1]
    accumulate_latency: {value: 1, estimated: unknown}
  int_mul64:
    latency: 2
    pipes: [m0, m1]
    accumulate_latency: {value: 1, estimated: unknown}
  int_mul_high: {latency: 3, pipes: [m0, m1]}
  int_div32: {latency: 12, occupancy: 12, pipes: [m0, m1]}
  int_div64: {latency: 20, occupancy: 20, pipes: [m0, m1]}
  crc: {latency: 2, pipes: [m0, m1]}
  pointer_auth: {latency: 4, pipes: [m0]}
  branch: {latency: 1, pipes: [b0, b1, b2, b3]}
  load: {latency: 0, pipes: [ld0, ld1, ls0, ls1]}
  load_vector: {latency: 2, pipes: [ld0, ld1, ls0, ls1]}
  store_address: {latency: 1, pipes: [ls0, ls1], measured: cc}
  store_data: {latency: 1, pipes: [d0, d1]}
  store_data_vector: {latency: 3, pipes: &four [v0, v1, v2, v3]}
  atomic: {latency: 8, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [ls0, ls1], estimated: a barrier with nothing outstanding}
  system: {latency: 6, occupancy: 2, pipes: [m0], estimated: these vary widely}
  fp_simple: {latency: 2, pipes: &vector [v0, v1, v2, v3, v4, v5]}
  fp_add: {latency: 2, pipes: *vector}
  fp_mul: {latency: 3, pipes: *vector}
  fp_fma:
    latency: 4
    pipes: *vector
    accumulate_latency: {value: 2, estimated: unknown}
  fp_div32: {latency: 8, pipes: [v1, v2]}
  fp_div64: {latency: 13, pipes: [v1, v2]}
  fp_sqrt32: {latency: 8, pipes: [v1, v2]}
  fp_sqrt64: {latency: 13, pipes: [v1, v2]}
  fp_compare: {latency: 2, pipes: [v0, v3]}
  fp_convert: {latency: 3, pipes: *four}
  fp_microcode: {latency: 60, occupancy: 30, pipes: [v1, v2], estimated: foreign}
  fp_to_int: {latency: 3, pipes: [v0, v3]}
  int_to_fp: {latency: 3, pipes: [m0, m1]}
  vec_alu: {latency: 2, pipes: *vector}
  vec_shift: {latency: 2, pipes: *vector}
  vec_mul:
    latency: 4
    pipes: *four
    accumulate_latency: {value: 2, estimated: unknown}
  vec_mul_long:
    latency: 4
    pipes: *four
    accumulate_latency: {value: 2, estimated: unknown}
  vec_dot:
    latency: 3
    pipes: *vector
    accumulate_latency: {value: 1, estimated: unknown}
  vec_div: {latency: 12, occupancy: 12, pipes: [v4, v5]}
  vec_permute: {latency: 2, pipes: *vector}
  vec_table: {latency: 2, pipes: *vector}
  vec_reduce: {latency: 3, pipes: *four}
  predicate: {latency: 2, pipes: [m0, m1]}
  aes: {latency: 2, pipes: *vector}
  clmul: {latency: 2, pipes: *vector}
  sha: {latency: 4, pipes: [v0]}
  sha_schedule: {latency: 2, pipes: [v0]}
  other: {latency: 2, pipes: [m0, m1], estimated: a middling cost}

opcodes:
  llvm: model
  "FDIVv4f32": {latency: 11, occupancy: 4}
  "FDIVv2f64": {latency: 14, occupancy: 2}
  "ADDVv16i8v": {latency: 6, occupancy: 2}
  # With the move to or from the integer file, these come to 4 and 5 cycles.
  "FCVT[AMNPZ][SU]U[WX]?r": {latency: 1}
  "[SU]CVTFU[WX]?ri": {latency: 2}
