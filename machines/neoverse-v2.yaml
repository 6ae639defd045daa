format_version: 1
description: Arm Neoverse V2, as in NVIDIA Grace at 3.3 GHz
checked: >-
  instruction timings against LLVM's model, and sizes against published ones; no whole program has
  been compared with the real chip, and the register files and queues are estimates

sources:
  power: not measured; a busy core is taken to draw 2.5 W at an IPC of 2.2, 60% of it as overhead and 25% static
  jb: Jiajie Chen's review of Neoverse V2, jiegec/blog-source
  jc: Jiajie Chen, jiegec/cpu, after Arm's manuals and talks
  cc: Chips and Cheese, "NVIDIA's Olympus Core", for Grace
  model: LLVM 22's Neoverse V2 scheduling model
  unknown: not public; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the core has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: jb}
clock_ghz: {value: 3.3, estimated: a usual clock for Grace}
qemu:
  cpu:
    value: max,sve-default-vector-length=16,sme=off,pauth-impdef=on
    estimated: QEMU 7.2 has no V2; this has its extensions and its 128-bit SVE

core:
  width: {value: 8, published: jb}
  retire_width: {value: 8, published: jb}
  rob: {value: 320, measured: jb}
  int_renames: {value: 180, estimated: unknown}
  vector_renames: {value: 156, estimated: unknown}
  load_queue: {value: 175, estimated: unknown}
  store_queue: {value: 80, estimated: unknown}
  store_sets: {value: 1024, estimated: it predicts dependences; the size is not public}
  forward_cycles: {value: 5, measured: jb}
  partial_forward_cycles: {value: 10, measured: jb}
forward: {upper_half_cycles: 5, inside_cycles: 11, measured: jb}
misaligned: {load_bytes: 64, store_bytes: 32, published: jb}
rename:
  move_chain: {value: 1, estimated: it removes some moves; how many of a chain is not public}
  zero_idioms: {value: true, published: jb}
fusion: {branches: compares, aes: true, literals: true, llvm: model}

fetch:
  bytes_per_cycle: {value: 32, estimated: eight instructions from the op cache}
  queue: {value: 24, published: jc}
  run_ahead: {value: 32, published: jc}
  refill_bytes_per_cycle: {value: 16, measured: jb}
decode: {width: 6, measured: jb}
op_cache: {entries: 192, ways: 4, entry_slots: 8, estimated: one way to hold its 1536 operations}

branch:
  mispredict_cycles: {value: 10, llvm: "LLVM 22's model, which copies it from Neoverse N2"}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 32, measured: jb}
btb1: {entries: 1024, ways: 8, estimated: unknown, cycles: {value: 0.5, published: jb}}
btb2: {entries: 8192, ways: 8, cycles: 2, estimated: unknown}
btb3: {entries: 12288, ways: 6, cycles: 3, estimated: unknown}
tage:
  estimated: unknown
  base_entries: 16384
  tables: {value: 8, published: jb}
  entries: 4096
  min_history: 2
  max_history: {value: 64, estimated: "its 528 bits of history, at about 8 a branch"}
indirect: {predictor: ittage, tables: 4, entries: 512, min_history: 2, max_history: 32, estimated: unknown}

l1i: {size: 64K, ways: 4, miss_slots: 16, published: jb}
l1d:
  size: {value: 64K, published: jb}
  ways: {value: 4, published: jb}
  latency: {value: 4, measured: jb}
  miss_slots: {value: 16, estimated: unknown}
  replacement: {value: rrip, published: jb}
  prefetch_slots: {value: 8, estimated: unknown}
  write_streaming: {value: 4, estimated: as on Arm's other cores}
l2:
  size: {value: 1M, published: cc}
  ways: {value: 8, published: jb}
  latency: {value: 10, published: jb}
  # Arm gives 96 entries, but one thread was seen to keep only this many misses in flight.
  miss_slots: {value: 36, measured: cc}
  bytes_per_cycle: {value: 32, estimated: unknown}
l3:
  size: {value: 114M, published: cc}
  ways: {value: 12, estimated: unknown}
  latency: {value: 125, estimated: "like Olympus's 121.5, says Chips and Cheese"}
  bytes_per_cycle: {value: 32, estimated: above what the L2's miss slots allow}
dram: {latency_ns: 130, bandwidth_gbs: 40, estimated: typical of LPDDR5X behind a large mesh}
itlb: {entries: 48, published: jb}
dtlb: {entries: 48, published: jb}
l2tlb:
  entries: {value: 2048, published: jb}
  ways: {value: 8, published: jb}
  latency: {value: 5, measured: jb}
page: {walkers: 4, walk_cache: 32, estimated: unknown}
prefetch:
  estimated: no prefetcher sizes are public; far enough ahead to cover the latency of DRAM
  streams: 32
  l1_distance: 8
  l2_distance: 48
  stream_trackers: 8
  stream_distance: 48
  instruction_lines: 4
  region_patterns: 256
page.colours: {value: 4, estimated: "Linux mostly gives fresh memory runs of frames, so what fits an L1 does not conflict in it"}

chip: {cores: 72, cluster: 1, estimated: Grace's cores on a mesh}
dram.chip_gbs: {value: 450, estimated: typical of a wide LPDDR5X interface}
coherence: {far_ns: 45, hop_ns: 1.5, estimated: typical of such a chip; not measured}

energy:
  reference_ghz: {value: 3.3, estimated: power}
  instruction_pj: {value: 210, estimated: power}
  static_watts: {value: 0.62, estimated: power}
  scale: {value: 0.15, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 400
  clock_read_cycles: 70
  copy_cycles_per_byte: 0.12
  page_fault_cycles: 2000

pipes:
  value: [s0, s1, s2, s3, m1, m0, b0, b1, ld2, ls0, ls1, d0, d1, v3, v2, v1, v0]
  llvm: model

schedulers:
  published: jc
  sx0: {entries: 22, pipes: [s0, b0]}
  sx1: {entries: 22, pipes: [s1, b1]}
  sx2: {entries: 22, pipes: [s2]}
  sx3: {entries: 22, pipes: [s3]}
  mx0: {entries: 22, pipes: [m0]}
  mx1: {entries: 22, pipes: [m1]}
  vx0: {entries: 28, pipes: [v0, v2]}
  vx1: {entries: 28, pipes: [v1, v3]}
  ls0: {entries: {value: 16, estimated: unknown}, pipes: [ls0]}
  ls1: {entries: {value: 16, estimated: unknown}, pipes: [ls1]}
  ld2: {entries: {value: 16, estimated: unknown}, pipes: [ld2]}

classes:
  llvm: model
  int_alu: {latency: 1, pipes: &integer [s0, s1, s2, s3, m0, m1]}
  int_shift: {latency: 1, pipes: *integer}
  int_scaled: {latency: 1, pipes: *integer}
  int_shifted: {latency: 2, pipes: [m0, m1]}
  int_logic_shifted: {latency: 1, pipes: *integer}
  int_select: {latency: 1, pipes: *integer}
  int_insert: {latency: 2, pipes: [m0, m1]}
  int_funnel: {latency: 3, pipes: [m0, m1]}
  int_bits: {latency: 1, pipes: *integer}
  # The real core runs a multiply that has an addend on m0 alone.
  int_mul32: {latency: 2, accumulate_latency: 1, pipes: [m0, m1]}
  int_mul64: {latency: 2, accumulate_latency: 1, pipes: [m0, m1]}
  int_mul_high: {latency: 3, pipes: [m0, m1]}
  int_div32: {latency: 12, occupancy: 12, pipes: [m0]}
  int_div64: {latency: 20, occupancy: 20, pipes: [m0]}
  crc: {latency: 2, accumulate_latency: 1, pipes: [m0]}
  pointer_auth: {latency: 5, pipes: [m0]}
  branch: {latency: 1, pipes: [b0, b1]}
  load: {latency: 0, pipes: [ls0, ls1, ld2]}
  load_vector: {latency: 2, pipes: [ls0, ls1, ld2]}
  store_address: {latency: 1, pipes: [ls0, ls1]}
  store_data: {latency: 1, pipes: [d0, d1]}
  store_data_vector: {latency: 2, pipes: [v0, v1]}
  atomic: {latency: 8, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [ls0, ls1], estimated: a barrier with nothing outstanding}
  system: {latency: 6, occupancy: 2, pipes: [m0], estimated: these vary widely}
  fp_simple: {latency: 2, pipes: &vector [v0, v1, v2, v3]}
  fp_add: {latency: 2, pipes: *vector}
  fp_mul: {latency: 3, pipes: *vector}
  fp_fma: {latency: 4, accumulate_latency: 2, pipes: *vector}
  fp_div32: {latency: 10, occupancy: 2, pipes: [v0, v2]}
  fp_div64: {latency: 15, occupancy: 8, pipes: [v0, v2]}
  fp_sqrt32: {latency: 9, occupancy: 2, pipes: [v0, v2]}
  fp_sqrt64: {latency: 16, occupancy: 8, pipes: [v0, v2]}
  fp_compare: {latency: 2, pipes: [v0]}
  fp_convert: {latency: 3, pipes: [v0, v2]}
  fp_microcode: {latency: 60, occupancy: 30, pipes: [v0, v2], estimated: foreign}
  fp_to_int: {latency: 2, occupancy: 2, pipes: [v0, v1]}
  int_to_fp: {latency: 3, pipes: [m0]}
  vec_alu: {latency: 2, pipes: *vector}
  vec_shift: {latency: 2, pipes: [v1, v3]}
  vec_mul: {latency: 4, accumulate_latency: 1, pipes: [v0, v2]}
  vec_mul_long: {latency: 4, accumulate_latency: 1, pipes: [v0, v2]}
  vec_dot: {latency: 3, accumulate_latency: 1, pipes: *vector}
  vec_div: {latency: 12, occupancy: 11, pipes: [v0]}
  vec_permute: {latency: 2, pipes: *vector}
  vec_table: {latency: 2, pipes: [v0, v1]}
  vec_reduce: {latency: 3, pipes: [v1, v3]}
  predicate: {latency: 2, pipes: [m0, m1]}
  aes: {latency: 2, pipes: *vector}
  clmul: {latency: 2, pipes: *vector}
  sha: {latency: 4, pipes: [v0]}
  sha_schedule: {latency: 2, pipes: [v0]}
  other: {latency: 2, pipes: [m0, m1], estimated: a middling cost}

opcodes:
  llvm: model
  # Integer
  "[AS][DNU][DB]S[WX]r[is]": {pipes: [s0, s1, m0, m1]}
  "[AS][DU][DB]*[WX]rx": {latency: 2, pipes: [m0, m1]}
  "CCM[NP]*": {pipes: [s0, s1, m0, m1]}
  "LDP[XD]*": {occupancy: 1.5, measured: jb}
  # Floating point
  "FDIVv2f32": {occupancy: 5}
  "FDIVv4f32": {occupancy: 10}
  "FDIVv2f64": {occupancy: 14}
  "FSQRTv4f32": {latency: 10, occupancy: 9}
  "FSQRTv2f64": {occupancy: 15}
  "[FSU]CVT*v4f32": {latency: 4, occupancy: 2}
  "FR[IES][NCQ]*[!S]v4f32": {latency: 4, occupancy: 2}
  "BF*DOT*": {latency: 5}
  "BFMMLA*": {latency: 6}
  # With the move to or from the integer file, these come to 3 and 4 cycles.
  "FCVT[AMNPZ][SU]U[WX]?r": {latency: 1}
  "[SU]CVTFU[WX]?ri": {latency: 1}
  # Vector integer
  "[SU][QR]*SH[LR]*": {latency: 4}
  "RSHRN*": {latency: 4}
  "[SU]QXT*": {latency: 4}
  "[SU]*SRA[vd_]*": {latency: 4, accumulate_latency: 1}
  "[SU]A[BD]A*": {latency: 4, accumulate_latency: 1}
  "[SU]MULLv*": {latency: 3}
  "*Vv8i16v": {latency: 5}
  "*Vv16i8v": {latency: 6, occupancy: 2}
  "SHA512H*": {latency: 2}
  "EOR3": {pipes: [v0]}
  "BCAX": {pipes: [v0]}
  "RAX1": {pipes: [v0]}
  "XAR": {pipes: [v0]}
  # SVE
  "WHILE*": {latency: 3, occupancy: 2}
  "CMP*_PPz*": {latency: 4, pipes: [v0]}
  "MUL_Z*_D": {latency: 5, occupancy: 2}
  "[SU]DIV*_Z*_D": {latency: 20, occupancy: 20}
  "[SU]ADDV_*": {latency: 6, occupancy: 2}
  "FADDA_*": {latency: 6, occupancy: 5, pipes: [v1]}
