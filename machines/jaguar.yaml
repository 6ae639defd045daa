format_version: 1
description: AMD Jaguar, as in an Athlon 5350 at 2.05 GHz
checked: >-
  instruction timings against LLVM's model, and sizes against measured ones; no whole program has
  been compared with the real chip

sources:
  power: not measured; a busy core is taken to draw 3 W at an IPC of 0.9, 60% of it as overhead and 25% static
  cc: "Chips and Cheese, \"ARM's Cortex A72: aarch64 for the Masses\""
  7c: 7-cpu.com's page on Jaguar
  model: LLVM 22's btver2 scheduling model
  unknown: not in the sources; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the core has no such instruction; timed like its nearest relative

isa: {value: x86_64, llvm: model}
clock_ghz: {value: 2.05, estimated: the Athlon 5350's clock}
qemu:
  cpu:
    value: Opteron_G5,misalignsse=off,3dnowprefetch=off,xop=off,fma4=off,tbm=off,nrip-save=off,fma=off,bmi1=on,movbe=on
    estimated: QEMU has no Jaguar; this has its extensions, up to AVX and BMI1

core:
  width: {value: 2, llvm: model}
  retire_width: {value: 2, llvm: model}
  rob: {value: 64, measured: cc}
  # As few as 33, when the program uses many partial registers and flags.
  int_renames: {value: 44, measured: cc}
  vector_renames: {value: 44, measured: cc}
  load_queue: {value: 16, measured: cc}
  store_queue: {value: 20, measured: cc}
  stores_use_load_queue: {value: true, measured: cc}
  vector_bits: {value: 128, published: 7c}
  store_sets: {value: 64, estimated: unknown}
  forward_cycles: {value: 3, estimated: as fast as a load that hits}
  partial_forward_cycles: {value: 11, estimated: unknown}
misaligned: {load_bytes: 16, store_bytes: 16, estimated: the width of its paths to the L1D}
rename:
  zero_idioms: {value: true, llvm: model}
  stack_engine: {value: true, estimated: as on AMD's other cores of its time}

fetch: {bytes_per_cycle: {value: 32, published: 7c}, queue: {value: 16, estimated: unknown}}
branch:
  predictor: {value: perceptron, estimated: as on AMD's other cores of its time}
  mispredict_cycles: {value: 14, llvm: model}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 16, published: 7c}
btb1: {entries: 1024, ways: 4, cycles: 2, estimated: unknown}
btb2: {entries: 1024, ways: 4, cycles: 3, estimated: unknown}
perceptron: {entries: 512, history: 26, estimated: unknown}
indirect: {tables: 1, entries: 512, min_history: 4, max_history: 4, estimated: unknown}

l1i: {size: 32K, ways: 2, published: 7c, miss_slots: {value: 2, estimated: unknown}}
l1d:
  size: {value: 32K, published: 7c}
  ways: {value: 8, published: 7c}
  latency: {value: 3, llvm: model}
  miss_slots: {value: 8, estimated: unknown}
l2:
  size: {value: 2M, published: 7c}
  ways: {value: 16, published: 7c}
  inclusion: {value: inclusive, published: 7c}
  latency: {value: 26, estimated: unknown}
  miss_slots: {value: 16, estimated: unknown}
  bytes_per_cycle: {value: 8, estimated: a 16-byte path at half the core's clock}
dram: {latency_ns: 110, bandwidth_gbs: 7, estimated: one channel of DDR3}
itlb: {entries: 32, published: 7c}
dtlb: {entries: 40, published: 7c}
l2tlb: {entries: 512, ways: 4, latency: 6, measured: 7c}
page: {walkers: 1, walk_cache: {value: 16, published: 7c}, estimated: unknown}
prefetch:
  estimated: no prefetcher sizes are public; far enough ahead to cover the latency of DRAM
  streams: 8
  l1_distance: 4
  l2_distance: 12
  stream_trackers: 8
  stream_distance: 12
  instruction_lines: 2
page.colours: {value: 4, estimated: "Linux mostly gives fresh memory runs of frames, so what fits an L1 does not conflict in it"}

chip.cores: {value: 4, estimated: those of the Athlon 5350}
l2.shared_by: {value: 4, estimated: one for the chip}
coherence: {protocol: moesi, near_ns: 40, estimated: typical of such a chip; not measured}

energy:
  reference_ghz: {value: 2.05, estimated: power}
  reference_volts: {value: 1.2, estimated: typical at that clock}
  instruction_pj: {value: 980, estimated: power}
  static_watts: {value: 0.75, estimated: power}
  scale: {value: 0.7, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 500
  clock_read_cycles: 100
  copy_cycles_per_byte: 0.4
  page_fault_cycles: 3500

# The multiplier and the divider are behind alu1, which takes other work while they are busy.
pipes: {value: [alu0, alu1, multiplier, divider, load, store, data, fp0, fp1], llvm: model}

schedulers:
  llvm: model
  integer: {entries: 20, pipes: [alu0, alu1, multiplier, divider]}
  address: {entries: 12, pipes: [load, store]}
  vector: {entries: 18, pipes: [fp0, fp1]}

classes:
  llvm: model
  int_alu: {latency: 1, pipes: &integer [alu0, alu1]}
  int_shift: {latency: 1, pipes: *integer}
  int_scaled: {latency: 2, pipes: [alu1]}
  int_shifted: {latency: 2, occupancy: 2, pipes: *integer, estimated: foreign}
  int_logic_shifted: {latency: 2, occupancy: 2, pipes: *integer, estimated: foreign}
  int_select: {latency: 1, pipes: *integer}
  int_insert: {latency: 3, occupancy: 3, pipes: *integer, estimated: foreign}
  int_funnel: {latency: 3, occupancy: 6, slots: 6, pipes: *integer}
  int_bits: {latency: 1, pipes: *integer}
  int_mul32: {latency: 3, pipes: [multiplier]}
  int_mul64: {latency: 6, occupancy: 4, pipes: [multiplier]}
  int_mul_high: {latency: 6, occupancy: 4, slots: 2, pipes: [multiplier]}
  int_div32: {latency: 25, occupancy: 25, slots: 2, pipes: [divider]}
  int_div64: {latency: 41, occupancy: 41, slots: 2, pipes: [divider]}
  crc: {latency: 3, occupancy: 4, pipes: *integer}
  pointer_auth: {latency: 6, occupancy: 4, pipes: [multiplier], estimated: foreign}
  branch: {latency: 1, pipes: *integer}
  load: {latency: 0, pipes: [load]}
  load_vector: {latency: 2, pipes: [load]}
  store_address: {latency: 1, pipes: [store]}
  store_data: {latency: 1, pipes: [data], published: 7c}
  store_data_vector: {latency: 2, pipes: [fp1]}
  atomic: {latency: 10, pipes: *integer, estimated: an uncontended atomic}
  fence: {latency: 4, pipes: [store], estimated: a barrier with nothing outstanding}
  system: {latency: 20, occupancy: 10, pipes: [alu1], estimated: these vary widely}
  fp_simple: {latency: 2, pipes: [fp0]}
  fp_add: {latency: 3, pipes: [fp0]}
  fp_mul: {latency: 4, occupancy: 2, pipes: [fp1]}
  fp_fma: {latency: 7, occupancy: 2, pipes: [fp1], estimated: foreign}
  fp_div32: {latency: 19, occupancy: 19, pipes: [fp1]}
  fp_div64: {latency: 19, occupancy: 19, pipes: [fp1]}
  fp_sqrt32: {latency: 21, occupancy: 21, pipes: [fp1]}
  fp_sqrt64: {latency: 27, occupancy: 27, pipes: [fp1]}
  fp_compare: {latency: 3, pipes: [fp0]}
  fp_convert: {latency: 3, pipes: [fp1]}
  fp_microcode: {latency: 100, occupancy: 100, pipes: [fp1], estimated: these vary widely}
  fp_to_int: {latency: 4, pipes: [fp0]}
  int_to_fp: {latency: 8, slots: 2, pipes: &vector [fp0, fp1]}
  vec_alu: {latency: 1, pipes: *vector}
  vec_shift: {latency: 2, pipes: *vector}
  vec_mul: {latency: 2, pipes: [fp0]}
  vec_mul_long: {latency: 2, pipes: [fp0]}
  vec_dot: {latency: 5, occupancy: 2, pipes: [fp0], estimated: foreign}
  vec_div: {latency: 41, occupancy: 41, pipes: [fp1], estimated: foreign}
  vec_permute: {latency: 1, pipes: *vector}
  vec_table: {latency: 2, occupancy: 4, pipes: *vector}
  vec_reduce: {latency: 2, pipes: *vector}
  predicate: {latency: 1, pipes: *integer, estimated: foreign}
  aes: {latency: 3, slots: 2, pipes: [fp0]}
  clmul: {latency: 2, pipes: [fp0]}
  sha: {latency: 16, occupancy: 12, pipes: [fp0], estimated: foreign}
  sha_schedule: {latency: 6, occupancy: 4, pipes: [fp0], estimated: foreign}
  other: {latency: 3, occupancy: 2, pipes: *integer, estimated: a middling cost}

opcodes:
  llvm: model
  # Integer
  "ADC[0-9]*": {occupancy: 2}
  "SBB*": {occupancy: 2}
  "XCHG*rr": {occupancy: 2, slots: 2}
  "SH[LR]D*CL": {latency: 4, occupancy: 8}
  "BSF*": {latency: 4, occupancy: 8, slots: 7}
  "BSR*": {latency: 5, occupancy: 8, slots: 8}
  "TZCNT*": {latency: 2, occupancy: 2, slots: 2}
  "BLS*": {latency: 2, occupancy: 2}
  "MUL32[rm]": {occupancy: 2, slots: 2}
  # Floating point: a 256-bit operation is decoded as two.
  "V*P[SD]Yrr*": {slots: 2}
  "*MUL[PS]S*": {latency: 2, occupancy: 1}
  "*H[AS][DU][DB]P[SD]*": {latency: 4}
  "*DPPS*": {latency: 11, occupancy: 3}
  "*R[CS][PQ]*[PS]S*": {latency: 2}
  "*CVTSI*": {latency: 2}
  # Vector integer
  "*PMULLD*": {latency: 4, occupancy: 2, slots: 3}
  "*PSHUFB*": {latency: 2, occupancy: 4, slots: 3}
  "*BLENDV*": {latency: 2, occupancy: 4, slots: 3}
  "*MOVMSK*": {latency: 3}
  "*PEXTR?rr*": {latency: 3}
  "*PCMPISTR*": {latency: 7, occupancy: 4}
  "*PCMPESTR*": {latency: 14, occupancy: 10}
