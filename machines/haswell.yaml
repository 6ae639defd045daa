format_version: 1
description: Intel Haswell, as in a Core i7-4770 at 3.4 GHz
checked: >-
  instruction timings against LLVM's model, and sizes against measured ones; no whole program has
  been compared with the real chip

sources:
  power: not measured; a busy core is taken to draw 13 W at an IPC of 1.7, 60% of it as overhead and 25% static
  cc: "Chips and Cheese, \"ARM's Cortex A72: aarch64 for the Masses\""
  7c: 7-cpu.com, second-hand
  rwt: Real World Technologies, "Intel's Haswell CPU Microarchitecture"
  model: LLVM 22's Haswell scheduling model
  unknown: not in the sources; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the core has no such instruction; timed like its nearest relative

isa: {value: x86_64, llvm: model}
clock_ghz: {value: 3.4, estimated: the i7-4770's base clock}
qemu:
  cpu:
    value: Haswell-noTSX,pcid=off,x2apic=off,tsc-deadline=off,invpcid=off,erms=off
    estimated: without what QEMU cannot emulate, or the string copies that it runs byte by byte

core:
  width: {value: 4, llvm: model}
  rob: {value: 192, measured: cc}
  int_renames: {value: 136, measured: cc}
  vector_renames: {value: 136, measured: cc}
  flags_use_int_renames: {value: true, measured: cc}
  fp_control_renames: {value: 7, measured: cc}
  load_queue: {value: 72, measured: cc}
  store_queue: {value: 42, measured: cc}
  branch_queue: {value: 48, measured: cc}
  vector_bits: {value: 256, llvm: model}
  store_sets: {value: 256, estimated: it predicts dependences; the size is a guess}
  forward_cycles: {value: 5, estimated: unknown}
  partial_forward_cycles: {value: 15, estimated: unknown}
misaligned: {load_bytes: 64, store_bytes: 64, estimated: unknown}
rename:
  move_chain: {value: 2, estimated: it removes most moves; how many of a chain is a guess}
  zero_idioms: {value: true, llvm: model}
  stack_engine: {value: true, estimated: as on all of Intel's large cores}
fusion: {branches: arithmetic, llvm: model}

fetch: {bytes_per_cycle: 32, queue: 56, run_ahead: 8, refill_bytes_per_cycle: 16, estimated: unknown}
decode: {width: {value: 4, llvm: model}, bytes_per_cycle: {value: 16, estimated: unknown}}
op_cache: {entries: 256, ways: 8, entry_slots: 6, estimated: unknown}

branch:
  mispredict_cycles: {value: 16, llvm: model}
  decode_redirect_cycles: {value: 8, estimated: the fetch and decode stages}
  return_stack: {value: 16, measured: cc}
btb1: {entries: 128, ways: 4, cycles: 1, estimated: unknown}
btb2: {entries: 4096, ways: 4, cycles: 2, estimated: unknown}
tage: {base_entries: 8192, tables: 3, entries: 2048, min_history: 8, max_history: 93, estimated: unknown}
indirect: {predictor: ittage, tables: 3, entries: 512, min_history: 2, max_history: 24, estimated: unknown}

l1i:
  size: {value: 32K, published: 7c}
  ways: {value: 8, estimated: unknown}
  miss_slots: {value: 4, estimated: unknown}
l1d:
  size: {value: 32K, published: 7c}
  ways: {value: 8, estimated: unknown}
  latency: {value: 4, measured: 7c}
  miss_slots: {value: 10, estimated: unknown}
  replacement: {value: plru, estimated: unknown}
l2:
  size: {value: 256K, published: 7c}
  ways: {value: 8, estimated: unknown}
  latency: {value: 12, measured: 7c}
  miss_slots: {value: 16, estimated: unknown}
  bytes_per_cycle: {value: 28, estimated: unknown}
  write_bytes_per_cycle: {value: 11, estimated: unknown}
  replacement: {value: plru, estimated: unknown}
l3:
  size: {value: 8M, published: 7c}
  ways: {value: 16, estimated: unknown}
  latency: {value: 36, measured: 7c}
  bytes_per_cycle: {value: 14, estimated: unknown}
  replacement: {value: rrip, estimated: unknown}
  inclusion: {value: inclusive, estimated: unknown}
dram:
  latency_ns: {value: 68, measured: "7-cpu.com, second-hand: 36 cycles and 57 ns"}
  bandwidth_gbs: {value: 22, estimated: most of two channels of DDR3-1600}
itlb: {entries: 128, ways: 4, estimated: unknown}
dtlb: {entries: {value: 64, published: rwt}, ways: 4, estimated: unknown}
l2tlb: {entries: 1024, ways: 8, latency: 8, estimated: unknown}
page: {walkers: 1, walk_cache: 32, estimated: unknown}
prefetch:
  estimated: no prefetcher sizes are public; far enough ahead to cover the latency of DRAM
  streams: 32
  l1_distance: 2
  l2_distance: 20
  stream_trackers: 16
  stream_distance: 20
  instruction_lines: 2
  next_lines: 1

chip.cores: {value: 4, estimated: those of the Core i7-4770}
coherence: {protocol: mesif, near_ns: 18, estimated: typical of such a chip; not measured}
smt.kind: {value: shared, estimated: "its pipes are shared; its reorder buffer is really split in two"}
smt.watermark: {value: 0.5, estimated: unknown}

energy:
  reference_ghz: {value: 3.4, estimated: power}
  reference_volts: {value: 1.05, estimated: typical at that clock}
  instruction_pj: {value: 1300, estimated: power}
  static_watts: {value: 3.2, estimated: power}
  scale: {value: 0.6, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 600
  clock_read_cycles: 70
  copy_cycles_per_byte: 0.15
  page_fault_cycles: 2500

# The divider is behind port 0, which takes other work during a divide.
pipes: {value: [p6, p5, p0, p1, p7, p2, p3, p4, divider], llvm: model}

schedulers:
  unified: {entries: 60, pipes: [p0, p1, p2, p3, p4, p5, p6, p7, divider], llvm: model}

classes:
  llvm: model
  int_alu: {latency: 1, pipes: &integer [p0, p1, p5, p6]}
  int_shift: {latency: 1, pipes: [p0, p6]}
  int_scaled: {latency: 1, pipes: [p1, p5]}
  int_shifted: {latency: 2, occupancy: 2, pipes: *integer, estimated: foreign}
  int_logic_shifted: {latency: 2, occupancy: 2, pipes: *integer, estimated: foreign}
  int_select: {latency: 2, slots: 2, pipes: [p0, p6]}
  int_insert: {latency: 3, pipes: [p1]}
  int_funnel: {latency: 3, pipes: [p1]}
  int_bits: {latency: 3, pipes: [p1]}
  int_mul32: {latency: 3, pipes: [p1]}
  int_mul64: {latency: 3, pipes: [p1]}
  int_mul_high: {latency: 4, slots: 2, pipes: [p1]}
  int_div32: {latency: 26, occupancy: 10, slots: 10, pipes: [divider], estimated: LLVM gives it the 64-bit time}
  # A worst case: small operands take much less.
  int_div64: {latency: 112, occupancy: 16.5, slots: 32, pipes: [divider]}
  crc: {latency: 3, pipes: [p1]}
  pointer_auth: {latency: 5, pipes: [p1], estimated: foreign}
  branch: {latency: 1, pipes: [p0, p6]}
  # Only following a pointer takes the L1D's 4 cycles; see `opcodes`.
  load: {latency: 1, pipes: [p2, p3]}
  load_vector: {latency: 2, pipes: [p2, p3]}
  store_address: {latency: 1, pipes: [p2, p3, p7]}
  store_data: {latency: 1, pipes: [p4]}
  store_data_vector: {latency: 1, pipes: [p4]}
  atomic: {latency: 10, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [p2, p3], estimated: a barrier with nothing outstanding}
  system: {latency: 20, occupancy: 10, pipes: [p5], estimated: these vary widely}
  fp_simple: {latency: 3, pipes: [p1]}
  fp_add: {latency: 3, pipes: [p1]}
  fp_mul: {latency: 5, pipes: [p0, p1]}
  fp_fma: {latency: 5, pipes: [p0, p1]}
  fp_div32: {latency: 13, occupancy: 7, bits: 128, pipes: [divider]}
  fp_div64: {latency: 20, occupancy: 14, bits: 128, pipes: [divider]}
  fp_sqrt32: {latency: 11, occupancy: 7, bits: 128, pipes: [divider]}
  fp_sqrt64: {latency: 16, occupancy: 14, bits: 128, pipes: [divider]}
  fp_compare: {latency: 3, pipes: [p1]}
  fp_convert: {latency: 3, pipes: [p1]}
  fp_microcode: {latency: 90, occupancy: 70, pipes: [p0], estimated: these vary widely}
  fp_to_int: {latency: 1, pipes: [p0]}
  int_to_fp: {latency: 1, pipes: [p5]}
  vec_alu: {latency: 1, pipes: [p1, p5]}
  vec_shift: {latency: 1, pipes: [p0]}
  vec_mul: {latency: 5, pipes: [p0]}
  vec_mul_long: {latency: 5, pipes: [p0]}
  vec_dot: {latency: 10, occupancy: 2, pipes: [p0], estimated: foreign}
  vec_div: {latency: 26, occupancy: 20, pipes: [divider], estimated: foreign}
  vec_permute: {latency: 1, pipes: [p5]}
  vec_table: {latency: 1, pipes: [p5]}
  vec_reduce: {latency: 3, occupancy: 2, pipes: [p5]}
  predicate: {latency: 1, pipes: *integer, estimated: foreign}
  aes: {latency: 7, pipes: [p5]}
  clmul: {latency: 11, occupancy: 2, slots: 3, pipes: [p0]}
  sha: {latency: 12, occupancy: 6, pipes: [p5], estimated: foreign}
  sha_schedule: {latency: 5, occupancy: 2, pipes: [p5], estimated: foreign}
  other: {latency: 3, pipes: [p1], estimated: a middling cost}

opcodes:
  llvm: model
  # Integer
  "MOV64rm": {latency: 0, measured: 7c}
  "LEA*": {pipes: [p1, p5]}
  "ADC[0-9]*": {latency: 2, occupancy: 2, slots: 2}
  "SBB*": {latency: 2, occupancy: 2, slots: 2}
  "SETCC*": {latency: 1, slots: 1}
  "[RS][AHO][LR][0-9]*CL": {latency: 3, occupancy: 3, slots: 3}
  "SH[LR]D*CL": {latency: 6}
  "XCHG*rr": {latency: 2, occupancy: 3, slots: 3}
  "BSWAP32r": {latency: 1, pipes: [p1, p5]}
  "BSWAP64r": {latency: 2, pipes: [p1, p5]}
  "B[LZ][SH][IMR]*": {pipes: [p1, p5]}
  "BEXTR*": {latency: 2}
  "DIV64*": {latency: 98}
  # Floating point
  "*ANDP[SD]*": {pipes: [p5]}
  "*ANDNP[SD]*": {pipes: [p5]}
  "*ORP[SD]*": {pipes: [p5]}
  "VDIVPDY*": {latency: 35}
  "*ROUND*": {latency: 6, occupancy: 2, slots: 2}
  "*H[AS][DU][DB]P[SD]*": {latency: 5, occupancy: 2, slots: 3, pipes: [p5]}
  "*DPPS*": {latency: 14, occupancy: 4}
  "*R[CS][PQ]*[PS]S*": {latency: 5, pipes: [p0]}
  # Vector integer
  "*PAND*": {pipes: [p0, p1, p5]}
  "*POR*": {pipes: [p0, p1, p5]}
  "*PXOR*": {pipes: [p0, p1, p5]}
  "*BLENDV*": {latency: 2, occupancy: 2, slots: 2, pipes: [p5]}
  "*PCMPGTQ*": {latency: 5, pipes: [p0]}
  "*PMULLD*": {latency: 10, occupancy: 2, slots: 2}
  "*PSADBW*": {latency: 5}
  "VPS[LR][LA]VD*": {latency: 3, occupancy: 2}
  "*MOVMSK*": {latency: 3}
  "*PEXTR?rr*": {latency: 2}
  "*PCMPISTR*": {latency: 11, occupancy: 3, pipes: [p0]}
  "*PCMPESTR*": {latency: 18, occupancy: 4}
  "AESKEYGEN*": {latency: 29, occupancy: 7}
  # Across the two 128-bit lanes
  "VPERM[2DPQ]*": {latency: 3}
  "V*T[FI]128rr*": {latency: 3}
  "V*BROADCAST*Yrr": {latency: 3}
  "VPMOV[SZ]X*Yrr": {latency: 3}
