format_version: 1
description: Arm Neoverse N1, as in the Ampere Altra at 3 GHz
checked: >-
  against measured instruction timings and tinymembench; 7-Zip is the only whole program that has
  been compared with the real chip; see docs/accuracy.md

sources:
  power: not measured; a busy core is taken to draw 1.4 W at an IPC of 1.6, 60% of it as overhead and 25% static
  cc: Chips and Cheese, "ARM's Cortex A72, aarch64 for the Masses"
  jb: Jiajie Chen's measurements and summaries, jiegec/blog-source and jiegec/cpu
  ib: ocxtal/insn_bench_aarch64, results for the Ampere Altra
  sbc: ThomasKaiser/sbc-bench, results/4zkJ.txt
  n1: LLVM 19's Neoverse N1 scheduling model
  queues: over 100 entries in all are published; shared out evenly
  jc: Jiajie Chen, jiegec/cpu, for the Cortex-A76
  unknown: not public; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the N1 has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: cc}
clock_ghz: {value: 3, published: cc}
qemu:
  cpu: {value: neoverse-n1, published: QEMU's model of this core}

core:
  width: {value: 4, published: jb}
  retire_width: {value: 8, published: jb}
  rob: {value: 128, measured: cc}
  int_renames: {value: 88, measured: cc}
  vector_renames: {value: 96, measured: cc}
  flag_renames: {value: 38, measured: cc}
  fp_control_renames: {value: 17, measured: cc}
  load_queue: {value: 56, measured: cc}
  store_queue: {value: 44, measured: cc}
  branch_queue: {value: 36, measured: cc}
  forward_cycles: {value: 5, measured: ib}
  partial_forward_cycles: {value: 10, measured: ib}
misaligned: {load_bytes: 64, store_bytes: 64, measured: ib}
rename: {zero_idioms: true, measured: ib}
fusion:
  branches: {value: compares, estimated: as on Arm's later cores}
  aes: {value: true, llvm: n1}

fetch:
  bytes_per_cycle: {value: 32, estimated: fetch runs ahead of the four decoders}
  queue: {value: 24, estimated: a few cycles of fetch}

branch:
  mispredict_cycles: {value: 11, published: jb}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 16, estimated: not public}
btb1: {entries: 16, cycles: 1, measured: jb}
btb2: {entries: 64, ways: 0, cycles: 2, measured: jb}
btb3: {entries: 6144, ways: 6, cycles: 2.5, measured: jb}
tage:
  base_entries: {value: 8192, estimated: not public}
  tables: {value: 6, measured: jb}
  entries: {value: 1024, measured: jb}
  min_history: {value: 2, estimated: not public}
  max_history: {value: 48, estimated: its 144 bits of history at three for each taken branch}
indirect: {tables: 2, entries: 512, min_history: 4, max_history: 16, estimated: not public}

l1i: {size: 64K, ways: 4, miss_slots: 8, published: jb}
l1d:
  split_cycles: {value: 7, measured: ib}
  size: {value: 64K, published: jb}
  ways: {value: 4, published: jb}
  latency: {value: 4, measured: sbc}
  miss_slots: {value: 20, estimated: unknown}
  write_streaming: {value: 4, estimated: "a fill runs faster than a read, so it cannot be reading its lines"}
l2:
  size: {value: 1M, published: jb}
  ways: {value: 8, published: jb}
  latency: {value: 11, measured: jb}
  miss_slots: {value: 46, estimated: unknown}
  bytes_per_cycle: {value: 32, estimated: unknown}
  replacement: {value: random, fitted: sbc}
  inclusion: {value: inclusive, estimated: as on Arm's other large cores}
l3:
  size: {value: 32M, measured: sbc}
  ways: {value: 16, estimated: unknown}
  latency: {value: 94, fitted: sbc}
  bytes_per_cycle: {value: 16, fitted: sbc}
  inclusion: {value: victim, estimated: a system cache that the cores' evictions fill}
dram:
  latency_ns: {value: 110, fitted: sbc}
  bandwidth_gbs: {value: 22.5, measured: sbc}
  write_ratio: {value: 1.85, fitted: sbc}
  turnaround_ns: {value: 1.1, fitted: sbc}
prefetch:
  streams: {value: 16, estimated: unknown}
  l1_distance: {value: 6, estimated: enough to hide the L2's latency}
  l2_distance: {value: 48, estimated: enough lines to cover the latency of DRAM}
  stream_trackers: {value: 8, estimated: unknown}
  stream_distance: {value: 48, estimated: enough lines to cover the latency of DRAM}
  instruction_lines: {value: 2, estimated: unknown}

itlb: {entries: 48, published: jb}
dtlb: {entries: 48, published: jc}
l2tlb:
  entries: {value: 1280, published: jc}
  ways: {value: 5, estimated: gives a power of two of sets}
  latency: {value: 7, fitted: sbc}
page:
  walkers: {value: 4, estimated: unknown}
  walk_cache: {value: 32, estimated: unknown}

chip: {cores: 80, cluster: 2, estimated: the Altra's pairs on a mesh}
dram.chip_gbs: {value: 170, estimated: eight channels of DDR4}
coherence: {near_ns: 25, far_ns: 35, hop_ns: 2, estimated: typical of such a chip; not measured}

energy:
  reference_ghz: {value: 3, estimated: power}
  instruction_pj: {value: 180, estimated: power}
  static_watts: {value: 0.35, estimated: power}
  scale: {value: 0.2, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 450
  clock_read_cycles: 80
  copy_cycles_per_byte: 0.2
  page_fault_cycles: 2500

# The dividers iterate beside the pipes that start them.
pipes:
  value: [s0, s1, m, divide, branch, ls0, ls1, data0, data1, v1, v0, fp_divide]
  published: jb

schedulers:
  estimated: queues
  s0: {entries: 16, pipes: [s0]}
  s1: {entries: 16, pipes: [s1]}
  m: {entries: 16, pipes: [m, divide]}
  branch: {entries: 16, pipes: [branch]}
  memory: {entries: 24, pipes: [ls0, ls1]}
  v0: {entries: 16, pipes: [v0, fp_divide]}
  v1: {entries: 16, pipes: [v1]}

classes:
  int_alu: {latency: 1, pipes: [s0, s1, m], measured: ib}
  int_shift: {latency: 1, pipes: [s0, s1, m], measured: ib}
  int_scaled: {latency: 1, pipes: [s0, s1, m], measured: ib}
  int_shifted: {latency: 2, pipes: [m], measured: ib}
  int_logic_shifted: {latency: 1, pipes: [s0, s1, m], measured: ib}
  int_select: {latency: 1, pipes: [s0, s1, m], measured: ib}
  int_insert: {latency: 2, pipes: [m], measured: ib}
  int_funnel: {latency: 3, pipes: [m], llvm: n1}
  int_bits: {latency: 1, pipes: [s0, s1, m], measured: ib}
  int_mul32:
    latency: {value: 2, measured: ib}
    pipes: {value: [m], measured: ib}
    accumulate_latency: {value: 1, estimated: the addend is needed only in the last stage}
  int_mul64:
    latency: {value: 4, measured: ib}
    occupancy: {value: 3, measured: ib}
    pipes: {value: [m], measured: ib}
    accumulate_latency: {value: 3, estimated: the addend is needed only in the last stage}
  int_mul_high: {latency: 5, occupancy: 4, pipes: [m], measured: ib}
  # Division ends early: it takes from 5 cycles (measured) to 12 or 20 (LLVM's worst case).
  int_div32: {latency: 8, occupancy: 8, pipes: [divide], estimated: midway between the best and worst case}
  int_div64: {latency: 12, occupancy: 12, pipes: [divide], estimated: midway between the best and worst case}
  crc: {latency: 2, pipes: [m], measured: ib}
  pointer_auth: {latency: 1, pipes: [s0, s1, m], estimated: foreign}
  branch: {latency: 1, pipes: [branch], measured: ib}
  load: {latency: 0, pipes: [ls0, ls1], measured: ib}
  load_vector: {latency: 1, pipes: [ls0, ls1], measured: ib}
  store_address: {latency: 1, bits: 64, pipes: [ls0, ls1], llvm: n1}
  store_data: {latency: 1, bits: 64, pipes: [data0, data1], llvm: n1}
  store_data_vector: {latency: 2, pipes: [v0, v1], llvm: n1}
  atomic: {latency: 7, pipes: [s0, s1, m], measured: ib}
  fence: {latency: 6, pipes: [ls0], estimated: a barrier with nothing outstanding}
  system: {latency: 8, occupancy: 2, pipes: [m], estimated: these vary widely}
  fp_simple: {latency: 2, pipes: [v0, v1], measured: ib}
  fp_add: {latency: 2, pipes: [v0, v1], measured: ib}
  fp_mul: {latency: 3, pipes: [v0, v1], measured: ib}
  fp_fma: {latency: 4, accumulate_latency: 2, pipes: [v0, v1], measured: ib}
  fp_div32: {latency: 10, occupancy: 7, pipes: [fp_divide], llvm: n1}
  fp_div64: {latency: 15, occupancy: 7, bits: 64, pipes: [fp_divide], llvm: n1}
  fp_sqrt32: {latency: 9, occupancy: 1.75, bits: 32, pipes: [fp_divide], measured: ib}
  fp_sqrt64: {latency: 16, occupancy: 7, bits: 64, pipes: [fp_divide], measured: ib}
  fp_compare: {latency: 2, pipes: [v0], measured: ib}
  fp_convert: {latency: 3, pipes: [v0], measured: ib}
  fp_microcode: {latency: 100, occupancy: 50, pipes: [fp_divide], estimated: foreign}
  fp_to_int: {latency: 2, pipes: [v1], llvm: n1}
  int_to_fp: {latency: 3, pipes: [m], llvm: n1}
  vec_alu: {latency: 2, pipes: [v0, v1], measured: ib}
  vec_shift: {latency: 2, pipes: [v1], measured: ib}
  vec_mul: {latency: 5, accumulate_latency: 2, bits: 64, pipes: [v0], measured: ib}
  vec_mul_long: {latency: 4, accumulate_latency: 1, pipes: [v0], measured: ib}
  vec_dot:
    latency: {value: 3, measured: ib}
    pipes: {value: [v0, v1], measured: ib}
    accumulate_latency: {value: 1, estimated: as for its other multiply-adds}
  vec_div: {latency: 20, occupancy: 20, bits: 64, pipes: [fp_divide], estimated: foreign}
  vec_permute: {latency: 2, pipes: [v0, v1], measured: ib}
  vec_table: {latency: 2, pipes: [v0, v1], measured: ib}
  vec_reduce: {latency: 6, pipes: [v1], measured: ib}
  predicate: {latency: 2, pipes: [m], estimated: foreign}
  aes: {latency: 2, pipes: [v0], measured: ib}
  clmul: {latency: 2, pipes: [v0], measured: ib}
  sha: {latency: 4, pipes: [v0], measured: ib}
  sha_schedule: {latency: 2, pipes: [v0], measured: ib}
  other: {latency: 3, pipes: [m], estimated: a middling cost}

opcodes:
  measured: ib
  # Integer
  "[AS][DU][DB]*[WX]rx": {latency: 2, pipes: [m], llvm: n1}
  # Memory
  "LD*P[XD]*": {occupancy: 2}
  "LDPSW*": {occupancy: 2}
  "LD*P[WS][ip]*": {occupancy: 1.5}
  "permute:LD3T*": {latency: 3, occupancy: 1.33}
  "permute:LD4F*": {latency: 4, occupancy: 2.5}
  "ST[1-4]i*": {occupancy: 2}
  # Floating point
  "F*Pv*": {latency: 3}
  "FML[AS]v*_indexed": {latency: 5}
  "FM*Vv8i16v": {latency: 9, occupancy: 1.5}
  "[FSU]*CVT*v4[fi][13]*": {latency: 4, occupancy: 2}
  "[FSU]*CVT*v8[fi]16*": {latency: 6, occupancy: 4}
  "FCVT[LN]v8i16": {latency: 4, occupancy: 2}
  "FCVT[LN]v4i32": {latency: 3, occupancy: 1}
  "FCVTXNv4f32": {latency: 3, occupancy: 1}
  "[FU]R[IES][NCQ]*[!S]v4[fi]32": {latency: 4, occupancy: 2}
  "FR[IES][NCQ]*[!S]v8f16": {latency: 6, occupancy: 4}
  "FSQRTHr": {latency: 7, occupancy: 1.5}
  "FSQRTv8f16": {latency: 11, occupancy: 2.5}
  # Vector integer
  "[SU]*[QR]*SH[LR]*": {latency: 4}
  "RSHRN*": {latency: 4}
  "[SU]QXT*": {latency: 4}
  "[SU]*SRA[vd]*": {latency: 4, accumulate_latency: 1}
  "[SU]A[BD]A*": {latency: 4, accumulate_latency: 1}
  "[ASU]*Vv4i32v": {latency: 3}
  "*Vv16i8v": {occupancy: 2}
  "PMULv*": {latency: 4}
  "PMULLv*i8": {latency: 3}
  "M[LU]?v2i32*": {latency: 4, accumulate_latency: 1, llvm: n1}
  "M[LU]?v4i16*": {latency: 4, accumulate_latency: 1, llvm: n1}
  "SQ*DML[AS][LH]*": {accumulate_latency: 0}
