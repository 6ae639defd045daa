format_version: 1
description: ChampSim's default configuration, with no prefetchers
checked: its demand misses against ChampSim's, by bench/champsim.py; it describes no real chip

sources:
  config: champsim_config.json and the bimodal and basic_btb modules of ChampSim at 2ff2501
  summed: ChampSim gives the time of each stage or level, and this is their sum
  nearest: ChampSim has no such value, or another mechanism; a round figure that comes near it
  ample: more than it can ever use

isa: {value: x86_64, estimated: nearest}
clock_ghz: {value: 4, published: config}

core:
  published: config
  width: 6
  retire_width: 5
  rob: 352
  load_queue: 128
  store_queue: 72
  int_renames: {value: 100, estimated: 128 registers less those that a trace names}
  vector_renames: {value: 100, estimated: nearest}
  vector_bits: {value: 512, estimated: ample}
  forward_cycles: {value: 1, estimated: nearest}
  partial_forward_cycles: {value: 1, estimated: nearest}

fetch: {bytes_per_cycle: {value: 64, estimated: nearest}, queue: 64, published: config}
branch:
  published: config
  predictor: two-bit
  return_stack: 64
  mispredict_cycles: {value: 8, estimated: summed}
  decode_redirect_cycles: {value: 4, estimated: summed}
counters: {entries: 16K, published: config}
btb1: {entries: 8192, ways: 8, cycles: 1, published: config}
indirect: {tables: 1, entries: 4096, estimated: nearest}

l1i: {size: 32K, ways: 8, miss_slots: 8, published: config}
l1d: {size: 48K, ways: 12, latency: 5, miss_slots: 16, published: config}
l2:
  published: config
  size: 512K
  ways: 8
  miss_slots: 32
  bytes_per_cycle: 64
  latency: {value: 15, estimated: summed}
l3:
  published: config
  size: 2M
  ways: 16
  miss_slots: 64
  bytes_per_cycle: 64
  latency: {value: 35, estimated: summed}
dram:
  latency_ns: {value: 45, estimated: summed}
  bandwidth_gbs: {value: 25.6, published: config}
itlb: {entries: 64, ways: 4, published: config}
dtlb: {entries: 64, ways: 4, published: config}
l2tlb: {entries: 1536, ways: 12, latency: 8, published: config}
page: {levels: 5, walkers: 5, huge_size: 0, published: config}

kernel:
  estimated: a trace has no operating system to pay for
  syscall_cycles: 0
  clock_read_cycles: 1
  copy_cycles_per_byte: 0
  page_fault_cycles: 0

pipes:
  value: [x0, x1, x2, x3, load0, load1, store0, store1]
  published: config

schedulers:
  all: {entries: 128, pipes: [x0, x1, x2, x3, load0, load1, store0, store1], published: config}

# ChampSim gives every operation one cycle.
classes:
  published: config
  int_alu: &one {latency: 1, pipes: [x0, x1, x2, x3]}
  load: &load {latency: 0, pipes: [load0, load1]}
  load_vector: *load
  store_address: {latency: 1, pipes: [store0, store1]}
  int_shift: *one
  int_scaled: *one
  int_shifted: *one
  int_logic_shifted: *one
  int_select: *one
  int_insert: *one
  int_funnel: *one
  int_bits: *one
  int_mul32: *one
  int_mul64: *one
  int_mul_high: *one
  int_div32: *one
  int_div64: *one
  crc: *one
  pointer_auth: *one
  branch: *one
  store_data: *one
  store_data_vector: *one
  atomic: *one
  fence: *one
  system: *one
  fp_simple: *one
  fp_add: *one
  fp_mul: *one
  fp_fma: *one
  fp_div32: *one
  fp_div64: *one
  fp_sqrt32: *one
  fp_sqrt64: *one
  fp_compare: *one
  fp_convert: *one
  fp_microcode: *one
  fp_to_int: *one
  int_to_fp: *one
  vec_alu: *one
  vec_shift: *one
  vec_mul: *one
  vec_mul_long: *one
  vec_dot: *one
  vec_div: *one
  vec_permute: *one
  vec_table: *one
  vec_reduce: *one
  predicate: *one
  aes: *one
  clmul: *one
  sha: *one
  sha_schedule: *one
  other: *one
