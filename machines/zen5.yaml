format_version: 1
description: AMD Zen 5, as in a Ryzen 9 9950X at 5.7 GHz
checked: >-
  instruction timings against LLVM models of Zen 4 and Zen 5, sizes against published ones, and
  random reads in 256 KiB to 4 MiB within 20% of a Ryzen AI Max+ 395's; no whole program has been
  compared with the real chip, and QEMU cannot run its AVX-512

sources:
  power: not measured; a busy core is taken to draw 20 W at an IPC of 2.5, 60% of it as overhead and 25% static
  jb: Jiajie Chen's review of Zen 5, jiegec/blog-source
  jc: Jiajie Chen, jiegec/cpu, after AMD's guide and Chips and Cheese
  cc: Chips and Cheese, "NVIDIA's Olympus Core"
  model: LLVM 22's Zen 4 scheduling model, which it uses for this core
  z5: an out-of-tree LLVM model of Zen 5, which cites AMD's guide
  unknown: not in the sources; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the core has no such instruction; timed like its nearest relative

isa: {value: x86_64, published: jc}
clock_ghz: {value: 5.7, estimated: the 9950X's highest boost clock}
qemu:
  cpu:
    value: max,erms=off
    estimated: every extension that QEMU has, but not the string copies that it runs byte by byte

core:
  width: {value: 8, published: jc}
  rob: {value: 448, published: jc}
  int_renames: {value: 200, measured: jb}
  flag_renames: {value: 192, published: jc}
  vector_renames: {value: 352, estimated: "the 384 registers that AMD gives, less 32"}
  # AMD's limit of 64 counts only the loads that have not completed.
  load_queue: {value: 202, measured: jc}
  store_queue: {value: 104, published: jc}
  vector_bits: {value: 512, published: jc}
  store_sets: {value: 1024, estimated: unknown}
  forward_cycles: {value: 8, measured: jb}
  partial_forward_cycles: {value: 14, measured: jb}
misaligned:
  load_bytes: {value: 64, published: jb}
  store_bytes: {value: 64, estimated: unknown}
rename:
  move_chain: {value: 6, fitted: "4 dependent moves a cycle, the nearest to Chips and Cheese's 5"}
  zero_idioms: {value: true, measured: jb}
  stack_engine: {value: true, estimated: as on every Zen core}
  memory: {value: 256, estimated: recent Zen cores have it; the size is a guess}
fusion: {branches: arithmetic, llvm: model}

fetch:
  bytes_per_cycle: {value: 64, published: jc}
  queue: {value: 64, estimated: unknown}
  run_ahead: {value: 32, estimated: unknown}
  refill_bytes_per_cycle: {value: 16, estimated: "far below Olympus's 32, says Chips and Cheese"}
# One thread can use only one of the two decoders.
decode: {width: 4, bytes_per_cycle: 16, measured: jb}
op_cache: {entries: 1024, ways: 16, entry_slots: 6, published: jc}

branch:
  mispredict_cycles: {value: 15, llvm: z5}
  decode_redirect_cycles: {value: 12, estimated: the fetch and decode stages}
  return_stack: {value: 52, measured: jb}
btb1: {entries: 1024, cycles: 0.5, measured: jc, ways: {value: 8, estimated: unknown}}
btb2: {entries: 16384, cycles: 1, published: jc, ways: {value: 8, estimated: unknown}}
btb3: {entries: 8192, cycles: 9, published: jc, ways: {value: 8, estimated: unknown}}
tage: {base_entries: 16384, tables: 8, entries: 8192, min_history: 2, max_history: 128, estimated: unknown}
indirect:
  estimated: one way to hold the 3072 targets that AMD gives
  predictor: ittage
  tables: 3
  entries: 1024
  min_history: 2
  max_history: 48

l1i:
  size: {value: 32K, published: jc}
  ways: {value: 8, published: jc}
  miss_slots: {value: 16, estimated: unknown}
l1d: {size: 48K, ways: 12, latency: 4, miss_slots: 124, published: jc}
l2:
  size: {value: 1M, published: jb}
  ways: {value: 16, published: jb}
  latency: {value: 14, measured: jb}
  miss_slots: {value: 64, estimated: unknown}
  bytes_per_cycle: {value: 64, estimated: unknown}
l3:
  size: {value: 32M, published: jc}
  ways: {value: 16, published: jb}
  latency: {value: 47, estimated: unknown}
  miss_slots: {value: 192, estimated: more than the L2 can ask for}
  bytes_per_cycle: {value: 32, estimated: unknown}
  inclusion: {value: victim, published: jc}
dram: {latency_ns: 75, bandwidth_gbs: 60, estimated: a desktop with two channels of DDR5}
itlb: {entries: 64, published: jc}
dtlb: {entries: 96, published: jc}
l2tlb:
  entries: {value: 4096, published: jc}
  ways: {value: 16, published: jb}
  latency: {value: 7, measured: jb}
page: {walkers: {value: 6, published: jc}, walk_cache: 64, estimated: unknown}
prefetch:
  estimated: no prefetcher sizes are public; far enough ahead to cover the latency of DRAM
  streams: 32
  l1_distance: 8
  l2_distance: 64
  stream_trackers: 16
  stream_distance: 64
  instruction_lines: 4
  region_patterns: 256

chip: {cores: 16, cluster: 8, estimated: the 9950X's two dies}
l3.shared_by: {value: 8, estimated: one on each die}
dram.chip_gbs: {value: 75, estimated: a desktop with two channels of DDR5}
dram.cluster_gbs: {value: 62, estimated: one die's link to the memory controller}
coherence: {protocol: moesi, near_ns: 12, far_ns: 45, estimated: typical of such a chip; not measured}
smt:
  kind: {value: shared, published: cc}
  watermark: {value: 0.75, estimated: unknown}

energy:
  reference_ghz: {value: 5.7, estimated: power}
  reference_volts: {value: 1.35, estimated: typical at that clock}
  instruction_pj: {value: 840, estimated: power}
  static_watts: {value: 5, estimated: power}
  scale: {value: 0.3, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 400
  clock_read_cycles: 90
  copy_cycles_per_byte: 0.1
  page_fault_cycles: 2500

# Each divider is behind another pipe, which takes other work during a divide.
pipes:
  value: [alu0, alu1, alu2, alu4, alu5, alu3, divider, agu0, agu1, agu2, agu3, data0, data1,
          fp3, fp2, fp0, fp1, fp4, fp5, fp_divider]
  published: jc

schedulers:
  published: jc
  integer: {entries: 88, pipes: [alu0, alu1, alu2, alu3, alu4, alu5, divider]}
  address: {entries: 56, pipes: [agu0, agu1, agu2, agu3]}
  vector0: {entries: 38, backlog: 32, pipes: [fp0, fp2]}
  vector1: {entries: 38, backlog: 32, pipes: [fp1, fp3, fp_divider]}
  vector_data: {entries: 38, backlog: 32, pipes: [fp4, fp5]}

classes:
  llvm: z5
  int_alu: {latency: 1, pipes: &integer [alu0, alu1, alu2, alu3, alu4, alu5]}
  int_shift: {latency: 1, pipes: &shift {value: [alu3, alu4, alu5], published: jc}}
  int_scaled: {latency: 2, pipes: *integer, llvm: model}
  int_shifted: {latency: 2, occupancy: 2, pipes: *integer, estimated: foreign}
  int_logic_shifted: {latency: 2, occupancy: 2, pipes: *integer, estimated: foreign}
  int_select: {latency: 1, pipes: *integer}
  int_insert: {latency: 3, pipes: *shift, llvm: model}
  int_funnel: {latency: 2, occupancy: 3, pipes: *shift}
  int_bits: {latency: 1, pipes: *integer}
  int_mul32: {latency: 3, pipes: &multiply {value: [alu0, alu1, alu2], published: jc}}
  int_mul64: {latency: 3, pipes: *multiply}
  int_mul_high: {latency: 4, slots: 2, pipes: *multiply}
  int_div32: {latency: 12, occupancy: 12, slots: 2, pipes: [divider], llvm: model}
  int_div64: {latency: 18, occupancy: 18, slots: 2, pipes: [divider], llvm: model}
  crc: {latency: 3, pipes: *multiply, llvm: model}
  pointer_auth: {latency: 5, pipes: *multiply, estimated: foreign}
  branch: {latency: 1, pipes: *shift}
  load: {latency: 0, pipes: [agu0, agu1, agu2, agu3], measured: jb}
  load_vector: {latency: 3, pipes: [agu0, agu1], published: jb}
  store_address: {latency: 1, pipes: [agu2, agu3], measured: jb}
  store_data: {latency: 1, pipes: [data0, data1], measured: jb}
  store_data_vector: {latency: 1, bits: 256, pipes: [fp4, fp5], published: jb}
  atomic: {latency: 8, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [agu2, agu3], estimated: a barrier with nothing outstanding}
  system: {latency: 16, occupancy: 8, pipes: [alu3], estimated: these vary widely}
  fp_simple: {latency: 2, pipes: [fp0, fp1]}
  fp_add: {latency: 2, pipes: [fp2, fp3]}
  fp_mul: {latency: 3, pipes: [fp0, fp1]}
  fp_fma: {latency: 4, pipes: [fp0, fp1]}
  fp_div32: {latency: 10, occupancy: 3, pipes: [fp_divider]}
  fp_div64: {latency: 13, occupancy: 5, pipes: [fp_divider]}
  fp_sqrt32: {latency: 14, occupancy: 5, pipes: [fp_divider]}
  fp_sqrt64: {latency: 21, occupancy: 9, pipes: [fp_divider], llvm: model}
  fp_compare: {latency: 4, occupancy: 2, pipes: [fp0, fp1]}
  fp_convert: {latency: 3, pipes: [fp2, fp3]}
  fp_microcode: {latency: 80, occupancy: 60, pipes: [fp0], estimated: these vary widely}
  fp_to_int: {latency: 1, occupancy: 2, pipes: [fp4, fp5]}
  int_to_fp: {latency: 1, occupancy: 2, pipes: [fp4, fp5]}
  vec_alu: {latency: 2, pipes: &vector [fp0, fp1, fp2, fp3]}
  vec_shift: {latency: 2, pipes: [fp1, fp2]}
  vec_mul: {latency: 3, pipes: [fp0, fp3], llvm: model}
  vec_mul_long: {latency: 3, pipes: [fp0, fp3], llvm: model}
  vec_dot: {latency: 4, pipes: [fp2, fp3]}
  vec_div: {latency: 20, occupancy: 20, pipes: [fp_divider], estimated: foreign}
  vec_permute: {latency: 2, pipes: [fp1, fp2]}
  vec_table: {latency: 2, pipes: [fp1, fp2]}
  vec_reduce: {latency: 4, occupancy: 3, pipes: *vector}
  predicate: {latency: 1, pipes: *integer, estimated: foreign}
  aes: {latency: 4, pipes: [fp0, fp1], llvm: model}
  clmul: {latency: 4, occupancy: 4, slots: 4, pipes: [fp0, fp1], llvm: model}
  sha: {latency: 4, occupancy: 2, pipes: [fp1], llvm: model}
  sha_schedule: {latency: 2, occupancy: 3, pipes: *vector, llvm: model}
  other: {latency: 3, pipes: *multiply, estimated: a middling cost}

opcodes:
  llvm: z5
  # Integer
  "BS[FR]*": {pipes: [alu1]}
  "BT[CRS]*": {latency: 2, occupancy: 2}
  "CMPXCHG[0-9]*rr": {latency: 3, occupancy: 12}
  "MUL64[rm]": {occupancy: 3}
  "IMUL64[rm]": {occupancy: 3}
  # Floating point
  "*H[AS][DU][DB]P[SD]*": {latency: 5, occupancy: 2}
  "*DPPS*": {latency: 13, occupancy: 5}
  "*R[CS][PQ]*[PS]S*": {latency: 4}
  # Vector integer
  "*PSADBW*": {latency: 3, occupancy: 2, pipes: *vector}
  "*PCMPISTR*": {latency: 2, occupancy: 8, llvm: model}
  "*PCMPESTR*": {latency: 6, occupancy: 12, llvm: model}
  "SHA1RNDS4*": {latency: 6, llvm: model}
  "SHA256MSG2*": {latency: 3, occupancy: 8, llvm: model}
  # Across the 128-bit lanes
  "VPERM[DPQ]*": {latency: 4, occupancy: 2, llvm: model}
  "VPERM2*": {latency: 3, occupancy: 2, llvm: model}
  "V*T[FI]128rr*": {latency: 3, occupancy: 2}
