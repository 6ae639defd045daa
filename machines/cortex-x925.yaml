format_version: 1
description: Arm Cortex-X925, as in NVIDIA GB10 at 4 GHz
checked: >-
  latencies against LLVM's model of its relative, Neoverse V3, and sizes against published ones;
  memory is fitted to a GB10's random reads; no whole program has been compared with the real chip,
  and the register files, queues and predictor are estimates

sources:
  power: not measured; a busy core is taken to draw 7 W at an IPC of 2.8, 60% of it as overhead and 25% static
  jc: Jiajie Chen, jiegec/cpu, after Arm's manuals
  cc: Chips and Cheese, "NVIDIA's Olympus Core"
  sbc: tinymembench on a GB10 at 3.9 GHz, in ThomasKaiser/sbc-bench, results/fcm1253.txt
  model: LLVM 22's Neoverse V3 scheduling model, which it uses for this core
  unknown: not public; scaled from Neoverse V2
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the core has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: jc}
clock_ghz: {value: 4, published: cc}
qemu:
  cpu:
    value: max,sve-default-vector-length=16,sme=off,pauth-impdef=on
    estimated: QEMU has no X925; this has its extensions and its 128-bit SVE

core:
  width: {value: 10, published: jc}
  rob: {value: 768, estimated: "inferred from Arm's claim to have doubled the Cortex-X4's"}
  int_renames: {value: 264, estimated: "not public; with the vector file, fewer than Olympus's 606"}
  vector_renames: {value: 264, estimated: "not public; with the integer file, fewer than Olympus's 606"}
  load_queue: {value: 240, estimated: unknown}
  store_queue: {value: 110, estimated: unknown}
  store_sets: {value: 1024, estimated: unknown}
  forward_cycles: {value: 5, estimated: as measured on Neoverse V2}
  partial_forward_cycles: {value: 11, estimated: as measured on Neoverse V2}
misaligned: {load_bytes: 64, store_bytes: 32, estimated: as on Neoverse V2}
rename:
  move_chain: {value: 1, estimated: it removes some moves; how many of a chain is not public}
  zero_idioms: {value: true, published: jc}
fusion:
  branches: {value: compares, estimated: as on Neoverse V2}
  aes: {value: true, llvm: model}
  literals: {value: true, llvm: model}

fetch: {bytes_per_cycle: 64, queue: 48, run_ahead: 32, refill_bytes_per_cycle: 16, estimated: unknown}
decode: {width: 10, published: jc}

branch:
  mispredict_cycles: {value: 11, estimated: unknown}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 32, published: jc}
btb1: {entries: 2048, ways: 8, cycles: 0.5, estimated: unknown}
btb2: {entries: 16384, ways: 8, cycles: 2, estimated: unknown}
tage: {base_entries: 16384, tables: 8, entries: 8192, min_history: 2, max_history: 128, estimated: unknown}
indirect: {predictor: ittage, tables: 4, entries: 1024, min_history: 2, max_history: 48, estimated: unknown}

l1i:
  size: {value: 64K, published: jc}
  ways: {value: 4, published: jc}
  miss_slots: {value: 16, estimated: unknown}
l1d:
  size: {value: 64K, published: jc}
  ways: {value: 4, published: jc}
  latency: {value: 4, llvm: model}
  miss_slots: {value: 24, estimated: unknown}
  write_streaming: {value: 4, estimated: "a fill runs faster than a read, so it cannot be reading its lines"}
l2:
  size: {value: 2M, published: jc}
  ways: {value: 8, published: jc}
  latency: {value: 12, measured: cc}
  miss_slots: {value: 72, fitted: sbc}
  bytes_per_cycle: {value: 32, estimated: unknown}
l3:
  size: {value: 8M, fitted: sbc}
  ways: {value: 16, estimated: unknown}
  latency: {value: 90, fitted: sbc}
  miss_slots: {value: 96, estimated: more than the L2 can ask for}
  bytes_per_cycle: {value: 32, estimated: unknown}
  inclusion: {value: victim, estimated: as in Arm's other clusters}
dram:
  latency_ns: {value: 113, fitted: sbc}
  bandwidth_gbs: {value: 58, fitted: sbc}
itlb: {entries: 128, published: jc}
dtlb: {entries: 96, published: jc}
l2tlb:
  entries: {value: 2048, published: jc}
  ways: {value: 8, published: jc}
  latency: {value: 5, fitted: sbc}
page: {walkers: 4, walk_cache: 32, estimated: unknown}
prefetch:
  estimated: no prefetcher sizes are public; far enough ahead to cover the latency of DRAM
  streams: 32
  l1_distance: 8
  l2_distance: 80
  stream_trackers: 8
  stream_distance: 80
  instruction_lines: 4
  region_patterns: 256
page.colours: {value: 4, estimated: "Linux mostly gives fresh memory runs of frames, so what fits an L1 does not conflict in it"}

chip: {cores: 10, cluster: 5, estimated: GB10's big cores; the small ones are left out}
l3.shared_by: {value: 5, estimated: one for each cluster}
dram.chip_gbs: {value: 120, estimated: what the processor can draw of its LPDDR5X}
coherence: {near_ns: 30, far_ns: 100, estimated: typical of such a chip; not measured}

energy:
  reference_ghz: {value: 4, estimated: power}
  instruction_pj: {value: 380, estimated: power}
  static_watts: {value: 1.8, estimated: power}
  scale: {value: 0.12, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 400
  clock_read_cycles: 70
  copy_cycles_per_byte: 0.12
  page_fault_cycles: 2000

pipes:
  value: [s0, s2, s4, s1, s3, s5, m0, m1, b0, b1, b2, ld2, ld3, ls0, ls1, d0, d1,
          v5, v4, v2, v3, v1, v0]
  published: jc

schedulers:
  estimated: "Chips and Cheese found four integer queues like Olympus's, and three very large vector ones"
  integer0: {entries: 28, pipes: [s0, s1, b0]}
  integer1: {entries: 28, pipes: [s2, s3, b1]}
  integer2: {entries: 28, pipes: [s4, s5, b2]}
  integer3: {entries: 28, pipes: [m0, m1]}
  vector0: {entries: 52, pipes: [v0, v1]}
  vector1: {entries: 52, pipes: [v2, v5]}
  vector2: {entries: 52, pipes: [v3, v4]}
  memory: {entries: 72, pipes: [ls0, ls1, ld2, ld3], estimated: unknown}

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
  int_mul32: {latency: 2, pipes: &multiply {value: [s1, s3, s5, m1], published: jc}}
  int_mul64: {latency: 2, pipes: *multiply}
  int_mul_high: {latency: 3, pipes: *multiply}
  int_div32: {latency: 12, occupancy: 12, pipes: [m0]}
  int_div64: {latency: 20, occupancy: 20, pipes: [m0]}
  crc: {latency: 2, accumulate_latency: 1, pipes: {value: [m0, m1], published: jc}}
  pointer_auth: {latency: 4, pipes: [m0]}
  branch: {latency: 1, pipes: [b0, b1, b2]}
  load: {latency: 0, pipes: &load {value: [ls0, ls1, ld2, ld3], published: jc}}
  load_vector: {latency: 2, pipes: *load}
  store_address: {latency: 1, pipes: [ls0, ls1]}
  store_data: {latency: 1, pipes: [d0, d1]}
  store_data_vector: {latency: 2, pipes: [v0, v1]}
  atomic: {latency: 8, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [ls0, ls1], estimated: a barrier with nothing outstanding}
  system: {latency: 6, occupancy: 2, pipes: [m0], estimated: these vary widely}
  fp_simple: {latency: 2, pipes: &vector {value: [v0, v1, v2, v3, v4, v5], published: jc}}
  fp_add: {latency: 2, pipes: *vector}
  fp_mul: {latency: 3, pipes: *vector}
  fp_fma: {latency: 4, accumulate_latency: 2, pipes: *vector}
  fp_div32: {latency: 8, pipes: [v1]}
  fp_div64: {latency: 13, pipes: [v1]}
  fp_sqrt32: {latency: 8, pipes: [v1]}
  fp_sqrt64: {latency: 13, pipes: [v1]}
  fp_compare: {latency: 2, pipes: [v0]}
  fp_convert: {latency: 3, pipes: [v0, v2]}
  fp_microcode: {latency: 60, occupancy: 30, pipes: [v1], estimated: foreign}
  fp_to_int: {latency: 2, occupancy: 2, pipes: [v0, v1]}
  int_to_fp: {latency: 3, pipes: [m0]}
  vec_alu: {latency: 2, pipes: *vector}
  vec_shift: {latency: 2, pipes: *vector}
  vec_mul: {latency: 4, accumulate_latency: 1, pipes: {value: [v0, v3], published: jc}}
  vec_mul_long: {latency: 4, accumulate_latency: 1, pipes: {value: [v0, v3], published: jc}}
  vec_dot: {latency: 3, accumulate_latency: 1, pipes: *vector}
  vec_div: {latency: 12, occupancy: 11, pipes: [v0]}
  vec_permute: {latency: 2, pipes: *vector}
  vec_table: {latency: 2, pipes: *vector}
  vec_reduce: {latency: 3, pipes: [v1, v3]}
  predicate: {latency: 2, pipes: [m0, m1]}
  aes: {latency: 2, pipes: &crypto {value: [v0, v1, v3, v4], published: jc}}
  clmul: {latency: 2, pipes: *crypto}
  sha: {latency: 4, pipes: [v0]}
  sha_schedule: {latency: 2, pipes: [v0]}
  other: {latency: 2, pipes: [m0, m1], estimated: a middling cost}

opcodes:
  llvm: model
  # Integer
  "[AS][DNU][DB]S[WX]r[is]": {pipes: [s1, s3, s5, m1], estimated: four of the eight set flags}
  "[AS][DU][DB]*[WX]rx": {latency: 2, pipes: [m0, m1]}
  "CCM[NP]*": {pipes: [s1, s3, s5, m1], estimated: four of the eight set flags}
  "LDP[XD]*": {occupancy: 2, estimated: its four read paths are 64 bits wide}
  # Floating point
  "FDIVv2f32": {latency: 9, occupancy: 2}
  "FDIVv4f32": {latency: 11, occupancy: 4}
  "FDIVv2f64": {latency: 14, occupancy: 2}
  "FSQRTv4f32": {latency: 11, occupancy: 4}
  "FSQRTv2f64": {latency: 14, occupancy: 2}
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
  # SVE
  "WHILE*": {latency: 3, occupancy: 2}
  "CMP*_PPz*": {pipes: [v0]}
  "MUL_Z*_D": {latency: 5, occupancy: 2}
  "[SU]DIV*_Z*_D": {latency: 20, occupancy: 20}
  "[SU]ADDV_*": {latency: 6, occupancy: 2}
  "FADDA_*": {latency: 6, occupancy: 5, pipes: [v1]}
