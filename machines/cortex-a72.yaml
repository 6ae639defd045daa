format_version: 1
description: Arm Cortex-A72, as in AWS Graviton 1 at 2.3 GHz
checked: >-
  against Chips and Cheese's microbenchmarks, within 10%, and against published times of five
  programs on real chips, 9% on average and 25% at worst; see docs/accuracy.md

sources:
  power: not measured; a busy core is taken to draw 1.3 W at an IPC of 1.3, 60% of it as overhead and 25% static
  cc: Chips and Cheese, "ARM's Cortex A72, aarch64 for the Masses"
  ib: ocxtal/insn_bench_aarch64, results for the NXP LX2160A
  falcon: GMUCERG/FALCON_NEON, benchmark_a72.md
  a57: LLVM 22's Cortex-A57 scheduling model, which it uses for the A72
  tables: no predictor sizes are public; chosen as typical of its generation
  sbc: tinymembench on Graviton 1, in ThomasKaiser/sbc-bench, results/2iFY.txt
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the A72 has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: cc}
clock_ghz: {value: 2.3, published: cc}
qemu:
  cpu: {value: cortex-a72, published: QEMU's model of this core}

core:
  width: {value: 3, published: cc}
  rob: {value: 128, measured: cc}
  int_renames: {value: 64, measured: cc}
  vector_renames: {value: 126, measured: cc}
  renames_per_vector: {value: 4, fitted: gives the 31 vector renames that Chips and Cheese measured}
  flag_renames: {value: 25, measured: cc}
  load_queue: {value: 32, measured: cc}
  store_queue: {value: 15, measured: cc}
  branch_queue: {value: 39, measured: cc}
  loads_pass_stores: {value: false, measured: cc}
  forward_cycles: {value: 7, measured: cc}
  partial_forward_cycles: {value: 7, measured: cc}
  fp_control_renames: {value: 4, measured: cc}
forward:
  measured: cc
  upper_half_cycles: {value: 4, estimated: "Chips and Cheese found it free, taken to mean no slower than an L1D hit"}
  split_bytes: 16
  partial_split_cycles: 2
  line_split_cycles: 3
misaligned: {load_bytes: 64, store_bytes: 8, measured: cc}
fusion: {aes: true, literals: true, llvm: "LLVM 22's features for the A72"}

fetch:
  bytes_per_cycle: {value: 16, published: cc}
  queue: {value: 16, estimated: a few cycles of fetch}
  refill_bytes_per_cycle: {value: 3.6, fitted: Chips and Cheese found under one instruction a cycle from the L2}

branch:
  mispredict_cycles: {value: 14, llvm: a57}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 31, measured: cc}
btb1: {entries: 64, cycles: 2, measured: cc}
btb2:
  entries: {value: 4096, measured: cc}
  cycles: {value: 3, measured: cc}
  near_bytes: {value: 4K, estimated: Arm quotes 2K far or 4K near branches without saying how near}
tage: {base_entries: 4096, tables: 4, entries: 1024, min_history: 2, max_history: 16, estimated: tables}
indirect:
  tables: {value: 1, estimated: tables}
  entries: {value: 256, measured: cc}
  ways: {value: 0, fitted: lets all 256 targets be held at once}
  min_history: {value: 4, estimated: tables}
  max_history: {value: 4, estimated: tables}

line_size: {value: 64, published: cc}
l1i: {size: 48K, ways: 3, miss_slots: 3, published: cc}
l1d:
  size: {value: 32K, published: cc}
  ways: {value: 2, published: cc}
  latency: {value: 4, measured: cc}
  miss_slots: {value: 6, estimated: enough to cover the L2's latency at its bandwidth}
  write_streaming: {value: 4, estimated: "a fill runs as fast as a read, so it cannot be reading its lines"}
l2:
  size: {value: 2M, published: cc}
  ways: {value: 16, estimated: usual for a shared cache of this size}
  latency: {value: 21, measured: cc}
  miss_slots: {value: 24, estimated: the middle of the three options that Arm offers}
  bytes_per_cycle: {value: 8, measured: cc}
  write_bytes_per_cycle: {value: 7, fitted: "slower than reads, as Chips and Cheese found, and faster than DRAM"}
  replacement: {value: random, fitted: sbc}
  inclusion: {value: inclusive, estimated: it tracks every line of the L1D}
dram:
  latency_ns: {value: 92, measured: cc}
  bandwidth_gbs: {value: 13.5, measured: cc}
  write_ratio: {value: 1.09, fitted: sbc}
  turnaround_ns: {value: 7.8, fitted: sbc}
prefetch:
  streams: {value: 8, estimated: no prefetcher sizes are public}
  l1_distance: {value: 4, estimated: enough to hide the L2's latency}
  l2_distance: {value: 22, estimated: enough lines to cover the latency of DRAM}
  stream_trackers: {value: 8, estimated: no prefetcher sizes are public}
  stream_distance: {value: 22, estimated: enough lines to cover the latency of DRAM}
  instruction_lines: {value: 1, published: cc}

itlb: {entries: 48, largest_page: 1M, published: cc}
dtlb: {entries: 32, largest_page: 1M, published: cc}
l2tlb:
  entries: {value: 1024, published: cc}
  ways: {value: 4, published: cc}
  latency: {value: 7, measured: cc}
page:
  size: {value: 4K, published: cc}
  walkers: {value: 2, estimated: usual for a core of this class}
  walk_cache: {value: 16, estimated: usual for a core of this class}
  walk_step_cycles: {value: 8, fitted: sbc}
page.colours: {value: 4, estimated: "Linux mostly gives fresh memory runs of frames, so what fits an L1 does not conflict in it"}

chip: {cores: 16, cluster: 4, published: cc}
l2.shared_by: {value: 4, published: cc}
l2.shared_bytes_per_cycle: {value: 16, measured: cc}
l2.shared_write_bytes_per_cycle: {value: 32, measured: cc}
dram.cluster_gbs: {value: 13.5, measured: cc}
dram.chip_gbs: {value: 36, measured: cc}
dram.chip_write_ratio: {value: 0.75, measured: cc}
coherence:
  protocol: {value: moesi, estimated: usual for Arm's clusters}
  lookup: {value: snooping, published: "Chips and Cheese: the L2 has a copy of each L1D's tags"}
  lookup_ns: {value: 1, estimated: two cycles of the snoop tags}
  near_ns: {value: 20, estimated: about two trips to the L2}
  far_ns: {value: 115, fitted: gives the hand-off of over 200 ns that Chips and Cheese measured between clusters}

energy:
  reference_ghz: {value: 2.3, estimated: power}
  instruction_pj: {value: 260, estimated: power}
  static_watts: {value: 0.33, estimated: power}
  scale: {value: 0.35, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 700
  clock_read_cycles: 90
  copy_cycles_per_byte: 0.4
  page_fault_cycles: 3000

# The dividers iterate beside the pipes that start them. The lanes pipes stand for work that the load
# and store pipes do in passing: arranging 64-bit elements.
pipes:
  value: [alu0, alu1, complex, divide, branch, load, store, store_data, lanes0, lanes1, fp1, fp0, fp_divide]
  published: cc

schedulers:
  measured: cc
  alu0: {entries: 8, pipes: [alu0]}
  alu1: {entries: 8, pipes: [alu1]}
  complex: {entries: 8, pipes: [complex, divide]}
  branch: {entries: 10, pipes: [branch]}
  load: {entries: 8, pipes: [load]}
  store: {entries: 8, pipes: [store]}
  store_data: {entries: 8, pipes: [store_data]}
  fp0: {entries: 8, pipes: [fp0, fp_divide]}
  fp1: {entries: 8, pipes: [fp1]}

classes:
  int_alu: {latency: 1, pipes: [alu0, alu1], measured: ib}
  int_shift: {latency: 1, pipes: [alu0, alu1], measured: ib}
  int_scaled: {latency: 2, pipes: [complex], measured: ib}
  int_shifted: {latency: 2, pipes: [complex], measured: ib}
  int_logic_shifted: {latency: 2, pipes: [complex], measured: ib}
  int_select: {latency: 1, pipes: [alu0, alu1], measured: ib}
  int_insert: {latency: 2, pipes: [complex], measured: ib}
  int_funnel: {latency: 3, pipes: [complex], llvm: a57}
  int_bits: {latency: 1, pipes: [alu0, alu1], measured: ib}
  int_mul32:
    latency: {value: 3, measured: ib}
    pipes: {value: [complex], measured: ib}
    accumulate_latency: {value: 1, estimated: the addend is needed only in the last stage}
  int_mul64:
    latency: {value: 5, measured: ib}
    occupancy: {value: 3, measured: ib}
    pipes: {value: [complex], measured: ib}
    accumulate_latency: {value: 3, estimated: the addend is needed only in the last stage}
  int_mul_high: {latency: 6, occupancy: 4, pipes: [complex], measured: ib}
  # Division ends early: it takes from 4 cycles (measured) to about 12 or 20 at four bits a cycle.
  int_div32: {latency: 8, occupancy: 8, pipes: [divide], estimated: midway between the best and worst case}
  int_div64: {latency: 12, occupancy: 12, pipes: [divide], estimated: midway between the best and worst case}
  crc: {latency: 2, pipes: [complex], measured: ib}
  pointer_auth: {latency: 1, pipes: [alu0, alu1], estimated: foreign}
  branch: {latency: 1, pipes: [branch], measured: ib}
  load: {latency: 0, pipes: [load], measured: ib}
  load_vector: {latency: 0, pipes: [load], measured: ib}
  store_address: {latency: 1, pipes: [store], measured: ib}
  store_data: {latency: 1, bits: 64, pipes: [store_data], measured: ib}
  store_data_vector: {latency: 1, bits: 64, pipes: [store_data], measured: cc}
  atomic: {latency: 12, pipes: [alu0, alu1], estimated: an uncontended exclusive pair}
  fence: {latency: 6, pipes: [store], estimated: a barrier with nothing outstanding}
  system: {latency: 8, occupancy: 2, pipes: [complex], estimated: these vary widely}
  fp_simple: {latency: 3, pipes: [fp0, fp1], measured: ib}
  fp_add: {latency: 4, bits: 64, pipes: [fp0, fp1], measured: cc}
  fp_mul: {latency: 4, bits: 64, pipes: [fp0, fp1], measured: cc}
  fp_fma: {latency: 7, accumulate_latency: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  fp_div32: {latency: 11, occupancy: 9, bits: 64, pipes: [fp_divide], estimated: the double-precision divide with fewer bits}
  fp_div64: {latency: 18, occupancy: 16, bits: 64, pipes: [fp_divide], fitted: falcon}
  fp_sqrt32: {latency: 17, occupancy: 7.5, bits: 32, pipes: [fp_divide], measured: ib}
  fp_sqrt64: {latency: 32, occupancy: 30, bits: 64, pipes: [fp_divide], measured: ib}
  fp_compare: {latency: 3, pipes: [fp1], measured: ib}
  fp_convert: {latency: 3, pipes: [fp0], measured: ib}
  fp_microcode: {latency: 100, occupancy: 50, pipes: [fp0], estimated: foreign}
  fp_to_int: {latency: 4, pipes: [load], measured: ib}
  int_to_fp: {latency: 4, pipes: [load], measured: ib}
  vec_alu: {latency: 3, pipes: [fp0, fp1], measured: cc}
  vec_shift: {latency: 3, pipes: [fp1], measured: ib}
  vec_mul: {latency: 4, accumulate_latency: 2, bits: 64, pipes: [fp0], measured: ib}
  vec_mul_long: {latency: 4, accumulate_latency: 1, pipes: [fp0], measured: ib}
  vec_dot: {latency: 4, accumulate_latency: 2, bits: 64, pipes: [fp0], estimated: foreign}
  vec_div: {latency: 20, occupancy: 20, bits: 64, pipes: [fp0], estimated: foreign}
  vec_permute: {latency: 3, pipes: [fp0, fp1], measured: ib}
  vec_table: {latency: 3, pipes: [fp0, fp1], measured: ib}
  vec_reduce: {latency: 6, pipes: [fp1], measured: ib}
  predicate: {latency: 2, pipes: [complex], estimated: foreign}
  aes: {latency: 2, pipes: [fp0], measured: ib}
  clmul: {latency: 2, pipes: [fp0], measured: ib}
  sha: {latency: 5, occupancy: 2, pipes: [fp0], measured: ib}
  sha_schedule: {latency: 2, pipes: [fp0], measured: ib}
  other: {latency: 3, pipes: [complex], estimated: a middling cost}

opcodes:
  measured: ib
  # Integer
  "CSINC*": {pipes: [complex]}
  "CSNEG*": {pipes: [complex]}
  # Memory
  "LDRXro*": {latency: 1}
  "LDPSW*": {occupancy: 2}
  "permute:LD*": {latency: 4}
  "permute:LD2T*": {latency: 6, occupancy: 2.7}
  "permute:LD3T*": {latency: 5, occupancy: 3.3}
  "permute:LD4F*": {latency: 5, occupancy: 3}
  "permute:LD[234]R*": {latency: 5, occupancy: 1.5}
  "permute:LD?[TF]*v2d*": {latency: 1, occupancy: 1, pipes: [lanes0, lanes1]}
  "permute:LD?i64*": {latency: 1, pipes: [lanes0, lanes1]}
  "permute:ST*v2d*": {latency: 1, pipes: [lanes0, lanes1]}
  "data:ST3T*": {occupancy: 1.33}
  "data:ST4F*": {occupancy: 1.5}
  # Moves between register files
  "[SU]MOVv*": {latency: 6, llvm: a57}
  "move:INS*": {latency: 5, llvm: a57}
  "move:DUP*": {latency: 5, llvm: a57}
  # Floating point
  "FADDPv*p": {latency: 3, bits: 128}
  "FADDPv4f32": {latency: 7, occupancy: 1.5}
  "FADDPv2f64": {latency: 7, occupancy: 1.5}
  "[FSU]*CVT*v4[fi]32*": {bits: 64}
  "FCVT[LN]v4i32": {bits: 128}
  "FCVTXNv4f32": {bits: 128}
  "FCVT[LN]v?i16": {latency: 7, bits: 64}
  "[FU]R[IES][NCQ]*[!S]v4[fi]32": {bits: 64}
  # Vector integer
  "ABSv*": {bits: 64}
  "[SU]ABD*": {bits: 64}
  "[SU]ADDLP*": {bits: 64}
  "B[IS][FLT]v*": {bits: 64}
  "C[LN][STZ]v*": {bits: 64}
  "[SU]*[QR]*SH[LR]*": {latency: 4}
  "RSHRN*": {latency: 4}
  "[SU]QXT*": {latency: 4}
  "[SU]*SHLv*[0-9]": {bits: 64}
  "S[LR]Iv*": {bits: 64}
  "[SU]*SRA[vd]*": {latency: 4, accumulate_latency: 1}
  "[SU]A[BD]A*": {latency: 4, accumulate_latency: 1}
  "[SU]ABAv*": {accumulate_latency: 2, bits: 64}
  "M[LU]?v*_indexed": {latency: 5}
  "SQ*DMULHv*_indexed": {latency: 5}
  "SQDML[AS]L*": {accumulate_latency: 2}
  "[ASU]*Vv4i32v": {latency: 3}
  "*Vv16i8v": {occupancy: 2}
  "TB?v16i8One": {latency: 6, occupancy: 3}
  "TB?v16i8Two": {latency: 5, occupancy: 3}
  "TB?v16i8[TF][ho]*": {latency: 4, occupancy: 3.4}
  # Cryptography
  "SHA1SU0*": {latency: 6, occupancy: 2.8, pipes: [fp0, fp1]}
  "SHA256SU1*": {latency: 5, occupancy: 2}
