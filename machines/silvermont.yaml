format_version: 1
description: Intel Silvermont, as in an Atom C2750 at 2.4 GHz
checked: >-
  instruction timings against LLVM's model, and sizes against measured ones; memory is fitted to a
  Celeron J1900's random reads; no whole program has been compared with the real chip, whose memory
  and floating-point queues issue in order

sources:
  power: not measured; a busy core is taken to draw 1.6 W at an IPC of 0.8, 60% of it as overhead and 25% static
  cc: "Chips and Cheese, \"ARM's Cortex A72: aarch64 for the Masses\""
  sa: SemiAccurate, "Silvermont has a completely new microarchitcture under the hood"
  sbc: tinymembench on a Celeron J1900 at 2.4 GHz, in ThomasKaiser/sbc-bench, results/4hKV.txt
  model: LLVM 22's Silvermont scheduling model
  unknown: not in the sources; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the core has no such instruction; timed like its nearest relative

isa: {value: x86_64, llvm: model}
clock_ghz: {value: 2.4, estimated: the C2750's base clock}
qemu:
  cpu:
    value: Westmere,movbe=on,rdrand=on
    estimated: QEMU has no Silvermont; this has its extensions, up to SSE4.2 and AES

core:
  width: {value: 2, llvm: model}
  rob: {value: 32, measured: cc}
  int_renames: {value: 32, measured: cc}
  vector_renames: {value: 32, measured: cc}
  load_queue: {value: 10, measured: cc}
  store_queue: {value: 16, measured: cc}
  loads_pass_stores: {value: false, estimated: it forms addresses in program order}
  forward_cycles: {value: 4, estimated: unknown}
  partial_forward_cycles: {value: 10, estimated: unknown}
misaligned: {load_bytes: 64, store_bytes: 64, estimated: unknown}

fetch: {bytes_per_cycle: 16, queue: 16, estimated: unknown}
branch:
  predictor: {value: gshare, estimated: a table of counters with global history as on earlier Atoms}
  mispredict_cycles: {value: 10, llvm: model}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 16, estimated: unknown}
btb1: {entries: 512, ways: 4, cycles: 2, estimated: unknown}
counters: {entries: 8192, history: 12, estimated: unknown}
indirect: {tables: 1, entries: 256, min_history: 4, max_history: 4, estimated: unknown}

l1i: {size: {value: 32K, published: sa}, ways: 8, miss_slots: 2, estimated: unknown}
l1d:
  estimated: unknown
  size: {value: 24K, published: sa}
  ways: 6
  latency: {value: 3, llvm: model}
  miss_slots: 8
  replacement: random
l2:
  size: {value: 1M, measured: sbc}
  ways: {value: 16, estimated: unknown}
  latency: {value: 14, fitted: sbc}
  miss_slots: {value: 16, estimated: unknown}
  bytes_per_cycle: {value: 16, estimated: unknown}
dram:
  latency_ns: {value: 105, fitted: sbc}
  bandwidth_gbs: {value: 7.5, fitted: sbc}
itlb: {entries: 48, estimated: unknown}
dtlb: {entries: 32, estimated: unknown}
l2tlb:
  entries: {value: 512, estimated: unknown}
  ways: {value: 4, estimated: unknown}
  latency: {value: 5, fitted: sbc}
page: {walkers: 1, walk_cache: 16, estimated: unknown}
prefetch:
  estimated: no prefetcher sizes are public; far enough ahead to cover the latency of DRAM
  streams: 8
  l1_distance: 2
  l2_distance: 16
  stream_trackers: 8
  stream_distance: 16
  instruction_lines: 1

chip: {cores: 8, cluster: 2, estimated: the Atom C2750's four pairs}
l2.shared_by: {value: 2, estimated: one for each pair}
dram.chip_gbs: {value: 16, estimated: two channels of DDR3}
coherence: {near_ns: 25, far_ns: 80, estimated: typical of such a chip; not measured}

energy:
  reference_ghz: {value: 2.4, estimated: power}
  instruction_pj: {value: 500, estimated: power}
  static_watts: {value: 0.4, estimated: power}
  scale: {value: 0.5, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 600
  clock_read_cycles: 100
  copy_cycles_per_byte: 0.4
  page_fault_cycles: 4000

# The dividers are behind alu1 and fp0, which take other work during a divide.
pipes: {value: [alu0, alu1, divider, memory, data, fp1, fp0, fp_divider], llvm: model}

schedulers:
  estimated: one small queue for each port, as LLVM has them; it gives no sizes
  integer0: {entries: 8, pipes: [alu0]}
  integer1: {entries: 8, pipes: [alu1, divider]}
  memory: {entries: 12, pipes: [memory]}
  vector0: {entries: 8, pipes: [fp0, fp_divider]}
  vector1: {entries: 8, pipes: [fp1]}

classes:
  llvm: model
  int_alu: {latency: 1, pipes: &integer [alu0, alu1]}
  int_shift: {latency: 1, pipes: [alu0]}
  int_scaled: {latency: 1, pipes: [alu1]}
  int_shifted: {latency: 2, pipes: [alu0], estimated: foreign}
  int_logic_shifted: {latency: 2, pipes: [alu0], estimated: foreign}
  int_select: {latency: 2, occupancy: 2, pipes: *integer}
  int_insert: {latency: 3, occupancy: 2, pipes: [alu0], estimated: foreign}
  int_funnel: {latency: 10, occupancy: 10, pipes: [alu0], estimated: microcoded; LLVM times it as a shift}
  int_bits: {latency: 3, pipes: [alu0]}
  int_mul32: {latency: 3, pipes: [alu1]}
  int_mul64: {latency: 5, occupancy: 2, pipes: [alu1]}
  int_mul_high: {latency: 7, occupancy: 7, slots: 3, pipes: [alu1]}
  int_div32: {latency: 25, occupancy: 25, pipes: [divider]}
  int_div64: {latency: 50, occupancy: 50, pipes: [divider], estimated: LLVM gives it the 32-bit time}
  crc: {latency: 3, pipes: [alu1]}
  pointer_auth: {latency: 5, occupancy: 2, pipes: [alu1], estimated: foreign}
  branch: {latency: 1, pipes: [alu1]}
  load: {latency: 0, pipes: [memory]}
  load_vector: {latency: 0, pipes: [memory]}
  store_address: {latency: 1, pipes: [memory]}
  store_data: {latency: 1, pipes: [data], estimated: one store a cycle}
  store_data_vector: {latency: 1, pipes: [data], estimated: one store a cycle}
  atomic: {latency: 6, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [memory], estimated: a barrier with nothing outstanding}
  system: {latency: 20, occupancy: 10, pipes: [alu0], estimated: these vary widely}
  fp_simple: {latency: 3, pipes: [fp1]}
  fp_add: {latency: 3, pipes: [fp1]}
  fp_mul: {latency: 5, occupancy: 2, pipes: [fp0]}
  fp_fma: {latency: 8, occupancy: 2, bits: 64, pipes: [fp0], estimated: foreign}
  fp_div32: {latency: 19, occupancy: 17, pipes: [fp_divider]}
  fp_div64: {latency: 34, occupancy: 32, pipes: [fp_divider]}
  fp_sqrt32: {latency: 20, occupancy: 20, pipes: [fp_divider]}
  fp_sqrt64: {latency: 35, occupancy: 35, pipes: [fp_divider]}
  fp_compare: {latency: 3, pipes: [fp1]}
  fp_convert: {latency: 5, occupancy: 2, pipes: [fp0]}
  fp_microcode: {latency: 120, occupancy: 120, pipes: [fp0], estimated: these vary widely}
  fp_to_int: {latency: 1, pipes: *integer}
  int_to_fp: {latency: 1, pipes: *integer}
  vec_alu: {latency: 1, pipes: &vector [fp0, fp1]}
  vec_shift: {latency: 1, pipes: [fp0]}
  vec_mul: {latency: 5, occupancy: 2, pipes: [fp0]}
  vec_mul_long: {latency: 5, occupancy: 2, pipes: [fp0]}
  vec_dot: {latency: 10, occupancy: 4, pipes: [fp0], estimated: foreign}
  vec_div: {latency: 50, occupancy: 50, pipes: [fp_divider], estimated: foreign}
  vec_permute: {latency: 1, pipes: [fp0]}
  vec_table: {latency: 5, occupancy: 5, pipes: [fp0]}
  vec_reduce: {latency: 6, occupancy: 6, pipes: *vector}
  predicate: {latency: 1, pipes: *integer, estimated: foreign}
  aes: {latency: 8, occupancy: 5, slots: 4, pipes: [fp0]}
  clmul: {latency: 10, occupancy: 10, slots: 8, pipes: [fp0]}
  sha: {latency: 20, occupancy: 16, pipes: [fp0], estimated: foreign}
  sha_schedule: {latency: 8, occupancy: 6, pipes: [fp0], estimated: foreign}
  other: {latency: 3, occupancy: 2, pipes: *integer, estimated: a middling cost}

opcodes:
  llvm: model
  # Integer
  "LEA*": {pipes: [alu1]}
  "SETCC*": {latency: 1, occupancy: 1}
  "XCHG*rr": {latency: 3, occupancy: 3, slots: 3}
  "BS[FR]*": {latency: 10, occupancy: 10, slots: 10}
  "BSWAP*": {latency: 1, pipes: *integer}
  "MUL32[rm]": {latency: 5, occupancy: 5, slots: 3}
  # Floating point: most 128-bit work on doubles runs at half rate.
  "[AS][DU][DB]PD*": {latency: 4, occupancy: 2}
  "MULPD*": {latency: 7, occupancy: 4}
  "DIVPS*": {latency: 39, occupancy: 39}
  "DIVPD*": {latency: 69, occupancy: 69}
  "SQRTPS*": {latency: 41, occupancy: 40}
  "SQRTPD*": {latency: 71, occupancy: 70}
  "H[AS][DU][DB]P[SD]*": {latency: 6, occupancy: 6, slots: 4}
  "DPPS*": {latency: 15, occupancy: 12}
  "ROUND*": {latency: 3, occupancy: 1, pipes: [fp1]}
  "R[CS][PQ]*PS*": {latency: 9, occupancy: 8}
  # With the move to or from the integer file, these come to 5 cycles.
  "CVT*SI*": {latency: 4}
  # Vector integer
  "P[AS][DU][DB]Q*": {latency: 4, occupancy: 8}
  "PCMPGTQ*": {latency: 5, occupancy: 2, pipes: [fp0]}
  "PMULLD*": {latency: 11, occupancy: 11, slots: 7}
  "PSADBW*": {latency: 5, occupancy: 2}
  "PSHUFB*": {latency: 5, occupancy: 5, slots: 4}
  "*BLENDV*": {latency: 4, occupancy: 4, slots: 2, pipes: [fp0]}
  "*MOVMSK*": {latency: 4, pipes: [fp1]}
  "PCMPISTR*": {latency: 17, occupancy: 17, pipes: [fp0]}
  "PCMPESTR*": {latency: 21, occupancy: 21, pipes: [fp0]}
