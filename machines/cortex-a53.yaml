format_version: 1
description: Arm Cortex-A53, in order, as in the Allwinner H5 at 1.37 GHz
checked: >-
  against published times of CoreMark and X25519, within 10%; its crypto instructions are fitted to
  those of OpenSSL's assembly

sources:
  power: not measured; a busy core is taken to draw 0.35 W at an IPC of 0.7, 60% of it as overhead and 25% static
  ib: ocxtal/insn_bench_aarch64, results for the Raspberry Pi 3
  sbc: ThomasKaiser/sbc-bench, results/3N7H.txt
  hp: study notes on Hennessy and Patterson's account of the A53
  a53: LLVM 19's Cortex-A53 scheduling model
  ossl: cycles per byte in the headers of OpenSSL 3.0's AArch64 assembly
  stages: a stage that explains the latencies of insn_bench's mixed chains
  unlimited: an in-order core renames nothing; enough never to be the limit
  unknown: not public; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: the A53 has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: hp}
clock_ghz: {value: 1.37, measured: sbc}
qemu:
  cpu: {value: cortex-a53, published: QEMU's model of this core}

core:
  in_order: {value: true, published: hp}
  width: {value: 2, published: hp}
  rob: {value: 64, estimated: unlimited}
  int_renames: {value: 64, estimated: unlimited}
  vector_renames: {value: 64, estimated: unlimited}
  load_queue: {value: 16, estimated: unlimited}
  store_queue: {value: 8, estimated: not public}
  blocking_loads: {value: true, estimated: a load that misses stops the pipeline}
  forward_cycles: {value: 1, measured: ib}
  partial_forward_cycles: {value: 1, measured: ib}
misaligned: {load_bytes: 8, store_bytes: 16, measured: ib}
fusion: {aes: true, llvm: a53}

fetch:
  bytes_per_cycle: {value: 16, estimated: fetch runs ahead of the two decoders}
  queue: {value: 12, estimated: a few cycles of fetch}

branch:
  mispredict_cycles: {value: 9, llvm: a53}
  decode_redirect_cycles: {value: 3, measured: ib}
  return_stack: {value: 8, estimated: not public}
btb1: {entries: 1, cycles: 1, estimated: one cached target makes a tight loop free}
tage: {base_entries: 2048, tables: 1, entries: 1024, min_history: 4, max_history: 4, estimated: about 3000 counters}
indirect: {tables: 1, entries: 256, min_history: 2, max_history: 2, estimated: not public}

l1i:
  size: {value: 32K, estimated: the usual choice from Arm's 8 to 64 KB}
  ways: {value: 2, published: hp}
  miss_slots: {value: 2, estimated: unknown}
l1d:
  size: {value: 32K, measured: sbc}
  ways: {value: 4, estimated: unknown}
  latency: {value: 3, measured: ib}
  miss_slots: {value: 3, estimated: unknown}
  replacement: {value: random, estimated: unknown}
  write_streaming: {value: 3, estimated: "a fill runs over three times as fast as a copy, so it cannot be reading its lines"}
l2:
  size: {value: 512K, measured: sbc}
  ways: {value: 16, estimated: unknown}
  latency: {value: 16, published: hp}
  miss_slots: {value: 8, estimated: unknown}
  bytes_per_cycle: {value: 8, estimated: unknown}
  replacement: {value: plru, fitted: sbc}
dram:
  latency_ns: {value: 189, fitted: sbc}
  bandwidth_gbs: {value: 2.5, estimated: what its miss slots can draw}
  write_ratio: {value: 1.47, fitted: sbc}
  turnaround_ns: {value: 17, fitted: sbc}
prefetch:
  streams: {value: 4, estimated: unknown}
  l1_distance: {value: 2, estimated: enough to hide the L2's latency}
  l2_distance: {value: 8, estimated: enough to keep the L2's miss slots full}
  instruction_lines: {value: 1, estimated: unknown}

itlb: {entries: 10, published: hp}
dtlb: {entries: 10, published: hp}
l2tlb: {entries: 512, ways: 4, latency: 2, published: hp}
page: {walkers: 1, walk_cache: 64, estimated: unknown}
page.colours: {value: 4, estimated: "Linux mostly gives fresh memory runs of frames, so what fits an L1 does not conflict in it"}

chip.cores: {value: 4, estimated: those of the Allwinner H5}
l2.shared_by: {value: 4, estimated: one for the cluster}
coherence: {protocol: moesi, lookup: snooping, near_ns: 25, estimated: typical of such a chip; not measured}

energy:
  reference_ghz: {value: 1.37, estimated: power}
  instruction_pj: {value: 220, estimated: power}
  static_watts: {value: 0.087, estimated: power}
  scale: {value: 0.9, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 600
  clock_read_cycles: 90
  copy_cycles_per_byte: 0.8
  page_fault_cycles: 4000

# The vector pipes are 64 bits wide. Base registers are updated beside the address adder.
pipes:
  value: [alu1, alu0, multiply, divide, branch, memory, base, store_data, lanes0, lanes1, fp1, fp0, fp_divide]
  llvm: a53

# Sources are read in different stages. Addresses, the shifter and the multiplier come first, the ALU
# a cycle later, then branches and store data, and the vector pipes last. So a shift delays an add by
# one cycle, but an add delays a shift or a load by two.
classes:
  int_alu: {latency: 1, read_delay: 1, pipes: [alu0, alu1], measured: ib}
  int_shift: {latency: 2, pipes: [alu0, alu1], measured: ib}
  int_scaled: {latency: 2, accumulate_latency: 1, pipes: [alu0, alu1], measured: ib}
  int_shifted: {latency: 2, accumulate_latency: 1, pipes: [alu0, alu1], measured: ib}
  int_logic_shifted: {latency: 2, accumulate_latency: 1, pipes: [alu0, alu1], measured: ib}
  int_select: {latency: 1, read_delay: 1, pipes: [alu0, alu1], measured: ib}
  int_insert: {latency: 2, accumulate_latency: 1, pipes: [alu0, alu1], measured: ib}
  int_funnel: {latency: 2, pipes: [alu0, alu1], measured: ib}
  int_bits: {latency: 2, pipes: [alu0, alu1], measured: ib}
  int_mul32:
    latency: {value: 3, measured: ib}
    pipes: {value: [multiply], measured: ib}
    accumulate_latency: {value: 1, estimated: the addend is needed only in the last stage}
  int_mul64:
    latency: {value: 4, measured: ib}
    occupancy: {value: 2, measured: ib}
    pipes: {value: [multiply], measured: ib}
    accumulate_latency: {value: 2, estimated: the addend is needed only in the last stage}
  int_mul_high: {latency: 6, occupancy: 4, pipes: [multiply], measured: ib}
  # Division ends early, after 3 cycles at best (measured).
  int_div32: {latency: 8, occupancy: 8, pipes: [divide], estimated: typical of an early-out divider}
  int_div64: {latency: 12, occupancy: 12, pipes: [divide], estimated: typical of an early-out divider}
  crc: {latency: 2, pipes: [alu0, alu1], measured: ib}
  pointer_auth: {latency: 1, read_delay: 1, pipes: [alu0, alu1], estimated: foreign}
  branch: {latency: 1, read_delay: 2, pipes: [branch], measured: ib}
  load: {latency: 0, pipes: [memory], measured: ib}
  load_vector: {latency: 2, bits: 64, pipes: [memory], measured: ib}
  store_address: {latency: 1, pipes: [memory], measured: ib}
  store_data: {latency: 1, read_delay: 2, pipes: [store_data], estimated: stages}
  store_data_vector: {latency: 1, read_delay: 3, pipes: [store_data], estimated: stages}
  atomic: {latency: 6, pipes: [alu0, alu1], estimated: an uncontended exclusive pair}
  fence: {latency: 4, pipes: [memory], estimated: a barrier with nothing outstanding}
  system: {latency: 4, occupancy: 2, pipes: [alu0], estimated: these vary widely}
  fp_simple: {latency: 4, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  fp_add: {latency: 4, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  fp_mul: {latency: 4, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  fp_fma: {latency: 8, accumulate_latency: 4, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  fp_div32: {latency: 13, occupancy: 10, read_delay: 3, pipes: [fp_divide], estimated: as its measured square root}
  fp_div64: {latency: 22, occupancy: 19, read_delay: 3, pipes: [fp_divide], estimated: as its measured square root}
  fp_sqrt32: {latency: 12, occupancy: 9, read_delay: 3, pipes: [fp_divide], measured: ib}
  fp_sqrt64: {latency: 22, occupancy: 19, read_delay: 3, pipes: [fp_divide], measured: ib}
  fp_compare: {latency: 1, read_delay: 3, pipes: [fp0], measured: ib}
  fp_convert: {latency: 4, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  fp_microcode: {latency: 100, occupancy: 50, pipes: [fp_divide], estimated: foreign}
  fp_to_int: {latency: 1, read_delay: 3, pipes: [lanes0, lanes1], measured: ib}
  int_to_fp: {latency: 1, read_delay: 3, pipes: [lanes0, lanes1], measured: ib}
  vec_alu: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  vec_shift: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  vec_mul: {latency: 4, accumulate_latency: 1, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  vec_mul_long: {latency: 4, accumulate_latency: 1, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  vec_dot: {latency: 4, accumulate_latency: 1, read_delay: 3, bits: 64, pipes: [fp0, fp1], estimated: foreign}
  vec_div: {latency: 20, occupancy: 20, bits: 64, pipes: [fp_divide], estimated: foreign}
  vec_permute: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  vec_table: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  vec_reduce: {latency: 4, read_delay: 3, bits: 64, pipes: [fp0, fp1], measured: ib}
  predicate: {latency: 2, pipes: [alu0, alu1], estimated: foreign}
  aes: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], fitted: ossl}
  clmul: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], fitted: ossl}
  sha: {latency: 5, occupancy: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], fitted: ossl}
  sha_schedule: {latency: 2, read_delay: 3, bits: 64, pipes: [fp0, fp1], fitted: ossl}
  other: {latency: 3, pipes: [alu0], estimated: a middling cost}

opcodes:
  measured: ib
  # Integer
  "[ALR][SO][LR]V[WX]r": {latency: 1, read_delay: 1, pipes: [alu0]}
  "CL[SZ][WX]r": {latency: 1, read_delay: 1}
  # Memory
  "base:*": {read_delay: 0, pipes: [base]}
  "LD*RS[BHW]*": {latency: 1}
  "LD*R[BH][BH]*": {latency: 1}
  "LD*P[XD]*": {occupancy: 2}
  "LD*R*Q*": {latency: 3}
  "permute:*": {latency: 1, bits: 128, pipes: [lanes0, lanes1]}
  # Floating point
  "F[AC][CM][EGL]*": {latency: 2}
  "FCSEL*": {latency: 2, pipes: [fp0]}
  "FMOV*": {latency: 1}
  # Vector integer
  "[ABEO][INOR][CDNR]v16i8": {latency: 1, occupancy: 2, bits: 128}
  "[ABEO][INOR][CDNR]v8i8": {latency: 1}
  "NOTv16i8": {latency: 1, occupancy: 2, bits: 128}
  "[SU]Q[ASN][DUE][DBG]v*": {latency: 3}
  "[SU][SU]QADD*": {latency: 3}
  "[SU][AS][DU][DB][LW]*": {latency: 3}
  "[AS][DU][DB]HNv*": {latency: 3}
  "R[AS][DU][DB]HNv*": {latency: 4, occupancy: 2}
  "ADD[PV]v*": {latency: 3}
  "ABSv*": {latency: 3}
  "[SU]ABD*": {latency: 3}
  "CLSv*": {latency: 3}
  "CMTST*": {latency: 3}
  "PMUL*v*i8": {latency: 3}
  "SQABS*": {latency: 4}
  "[SU]RSH[LR]*": {latency: 3}
  "[SU]SRA*": {latency: 3, accumulate_latency: 1}
  "[SU]Q*SH[LR]*": {latency: 4}
  "[SU]RSRA*": {latency: 4, occupancy: 2}
  "[SU]A[BD]A*": {latency: 4, occupancy: 2, accumulate_latency: 2}
  "SQDML[AS]L*": {accumulate_latency: 0}
  "[SU]QXT*": {latency: 4}
  "RSHRN*": {latency: 3}
  "*XT*Nv*": {bits: 128}
  "*SHR*Nv*": {bits: 128}
