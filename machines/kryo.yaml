format_version: 1
description: Qualcomm Kryo, as one big core of the Snapdragon 821 at 2.34 GHz
checked: >-
  against Chips and Cheese's microbenchmarks, within 10%; its rotates, carries, high multiplies and
  crypto are fitted to published times of OpenSSL's assembly, and no other program has been compared with the real chip

sources:
  power: not measured; a busy core is taken to draw 2 W at an IPC of 1.4, 60% of it as overhead and 25% static
  cc: Chips and Cheese, "ARM's Cortex A72, aarch64 for the Masses"
  kryo: LLVM 19's Kryo scheduling model
  ossl: cycles per byte in the headers of OpenSSL 3.0's AArch64 assembly
  rotates: >-
    OpenSSL's ChaCha, Keccak, SHA-1 and SHA-2 all run at about half the rate that LLVM's model
    gives, and slow rotates explain them together
  carries: >-
    OpenSSL's scalar Poly1305 runs at under half the rate that LLVM's model gives; one program
    cannot say whether the carries or the high multiplies are to blame, so they share it
  tables: no predictor sizes are public; a little smaller than those chosen for the A72
  unknown: not public; usual for a core of this class
  kernel: a typical cost under Linux on a core of this class; not measured
  foreign: Kryo has no such instruction; timed like its nearest relative

isa: {value: aarch64, published: cc}
clock_ghz: {value: 2.34, published: cc}
qemu:
  cpu: {value: cortex-a57, estimated: QEMU has no Kryo; this has the same extensions}

core:
  width: {value: 4, published: cc}
  rob: {value: 128, measured: cc}
  int_renames: {value: 74, measured: cc}
  vector_renames: {value: 35, measured: cc}
  flag_renames: {value: 57, measured: cc}
  fp_control_renames: {value: 32, measured: cc}
  load_queue: {value: 17, measured: cc}
  store_queue: {value: 18, measured: cc}
  branch_queue: {value: 56, measured: cc}
  forward_cycles: {value: 15, measured: cc}
  partial_forward_cycles: {value: 16, measured: cc}
forward: {alias_bytes: 4, measured: cc}
misaligned: {load_bytes: 64, store_bytes: 64, measured: cc}
fusion: {aes: true, fitted: ossl}

fetch:
  bytes_per_cycle: {value: 16, estimated: enough for its four decoders}
  queue: {value: 16, estimated: a few cycles of fetch}
  refill_bytes_per_cycle: {value: 3.9, fitted: Chips and Cheese found nearly one instruction a cycle from the L2}

branch:
  mispredict_cycles: {value: 14, llvm: kryo}
  decode_redirect_cycles: {value: 6, estimated: the fetch and decode stages}
  return_stack: {value: 16, measured: cc}
btb1: {entries: 8, cycles: 1, measured: cc}
# Targets are kept beside lines of code: 8 KB of them, then the whole L1I.
btb2: {entries: 128, region_bytes: 64, cycles: 2, measured: cc, ways: {value: 4, estimated: unknown}}
btb3: {entries: 512, region_bytes: 64, cycles: 3, measured: cc, ways: {value: 4, estimated: as the L1I}}
tage: {base_entries: 4096, tables: 4, entries: 512, min_history: 2, max_history: 12, estimated: tables}
indirect: {tables: 1, entries: 256, min_history: 4, max_history: 4, estimated: tables}

l1i:
  size: {value: 32K, published: cc}
  ways: {value: 4, estimated: "more than the A72's three, says Chips and Cheese"}
  miss_slots: {value: 4, estimated: unknown}
l1d:
  size: {value: 24K, measured: cc}
  ways: {value: 3, measured: cc}
  latency: {value: 3, measured: cc}
  miss_slots: {value: 6, estimated: enough to cover the L2's latency at its bandwidth}
  write_streaming: {value: 4, estimated: "writes beat reads, so they cannot be reading their lines"}
l2:
  size: {value: 512K, measured: cc}
  ways: {value: 8, measured: cc}
  latency: {value: 25, measured: cc}
  miss_slots: {value: 24, estimated: unknown}
  bytes_per_cycle: {value: 6.5, fitted: Chips and Cheese found reads slower than the A72's 8}
  write_bytes_per_cycle: {value: 10, fitted: Chips and Cheese found writes faster than reads}
dram:
  latency_ns: {value: 180, estimated: '"very high", says Chips and Cheese; usual for a phone of its time'}
  bandwidth_gbs: {value: 12, estimated: a share of its LPDDR4 that one core might draw}
prefetch:
  streams: {value: 8, estimated: unknown}
  l1_distance: {value: 4, estimated: enough to hide the L2's latency}
  l2_distance: {value: 28, estimated: enough to keep the L2's miss slots full}
  stream_trackers: {value: 8, estimated: unknown}
  stream_distance: {value: 28, estimated: enough to keep the L2's miss slots full}
  instruction_lines: {value: 2, estimated: unknown}

itlb: {entries: 64, estimated: unknown}
dtlb: {entries: 192, measured: cc}
l2tlb: {entries: 0, measured: cc}
page: {walkers: 2, walk_cache: 16, estimated: unknown}
page.colours: {value: 16, estimated: "Linux mostly gives fresh memory runs of frames, so what fits the L2 does not conflict in it"}

chip.cores: {value: 2, estimated: the two big cores; the small ones are left out}
coherence.near_ns: {value: 130, estimated: "slower than Graviton 1, says Chips and Cheese"}

energy:
  reference_ghz: {value: 2.34, estimated: power}
  instruction_pj: {value: 370, estimated: power}
  static_watts: {value: 0.5, estimated: power}
  scale: {value: 0.3, estimated: typical of its process against 45 nm}

kernel:
  estimated: kernel
  syscall_cycles: 700
  clock_read_cycles: 90
  copy_cycles_per_byte: 0.4
  page_fault_cycles: 3000

# Integer and vector work share four 64-bit pipes. The x pair multiplies and the y pair branches.
pipes:
  value: [yb, ya, xb, xa, divide, load, load_store, store_data]
  llvm: kryo

schedulers:
  x: {entries: 16, pipes: [xa, xb, divide], measured: cc}
  y: {entries: 16, pipes: [ya, yb], measured: cc}
  memory: {entries: 20, pipes: [load, load_store], estimated: slightly more than the A72's 16}

# A vector operation takes two pipes for a cycle, which is given here as one pipe for two.
classes:
  int_alu: {latency: 1, pipes: [xa, xb, ya, yb], measured: cc}
  int_shift: {latency: 1, pipes: [xa, xb], llvm: kryo}
  int_scaled: {latency: 2, occupancy: 2, pipes: [xa, xb, ya, yb], llvm: kryo}
  int_shifted: {latency: 2, occupancy: 2, pipes: [xa, xb, ya, yb], llvm: kryo}
  int_logic_shifted: {latency: 3, occupancy: 3, pipes: [xa, xb], fitted: rotates}
  int_select: {latency: 1, pipes: [xa, xb, ya, yb], llvm: kryo}
  int_insert: {latency: 1, pipes: [xa, xb], llvm: kryo}
  int_funnel: {latency: 3, occupancy: 3, pipes: [xa, xb], fitted: rotates}
  int_bits: {latency: 2, pipes: [xa, xb, ya, yb], llvm: kryo}
  int_mul32:
    latency: {value: 4, llvm: kryo}
    occupancy: {value: 1.6, measured: cc}
    pipes: {value: [xa, xb], measured: cc}
  int_mul64: {latency: 5, occupancy: 1.6, pipes: [xa, xb], measured: cc}
  int_mul_high: {latency: 11, occupancy: 10, pipes: [xa, xb], fitted: carries}
  int_div32: {latency: 10, occupancy: 10, pipes: [divide], estimated: unknown; typical of an early-out divider}
  int_div64: {latency: 14, occupancy: 14, pipes: [divide], estimated: unknown; typical of an early-out divider}
  crc: {latency: 3, pipes: [xa, xb, ya, yb], llvm: kryo}
  pointer_auth: {latency: 1, pipes: [xa, xb, ya, yb], estimated: foreign}
  branch: {latency: 1, pipes: [ya, yb], llvm: kryo}
  load: {latency: 0, pipes: [load, load_store], measured: cc}
  load_vector: {latency: 0, occupancy: 1.59, pipes: [load, load_store], measured: cc}
  store_address: {latency: 1, pipes: [load_store], measured: cc}
  store_data: {latency: 1, pipes: [store_data], measured: cc}
  store_data_vector: {latency: 1, pipes: [store_data], measured: cc}
  atomic: {latency: 12, pipes: [xa, xb], estimated: an uncontended exclusive pair}
  fence: {latency: 6, pipes: [load_store], estimated: a barrier with nothing outstanding}
  system: {latency: 8, occupancy: 2, pipes: [ya], estimated: these vary widely}
  fp_simple: {latency: 1, bits: 64, pipes: [xa, xb, ya, yb], llvm: kryo}
  fp_add: {latency: 3, occupancy: 1.2, pipes: [xa, ya], measured: cc}
  fp_mul: {latency: 5, bits: 64, pipes: [xa, xb], measured: cc}
  fp_fma: {latency: 5, bits: 64, pipes: [xa, xb], measured: cc}
  fp_div32:
    latency: {value: 10, llvm: kryo}
    occupancy: {value: 7, estimated: an iterative divider}
    bits: {value: 64, llvm: kryo}
    pipes: {value: [divide], llvm: kryo}
  fp_div64:
    latency: {value: 14, llvm: kryo}
    occupancy: {value: 11, estimated: an iterative divider}
    bits: {value: 64, llvm: kryo}
    pipes: {value: [divide], llvm: kryo}
  fp_sqrt32:
    latency: {value: 12, llvm: kryo}
    occupancy: {value: 9, estimated: an iterative divider}
    bits: {value: 64, llvm: kryo}
    pipes: {value: [divide], llvm: kryo}
  fp_sqrt64:
    latency: {value: 21, llvm: kryo}
    occupancy: {value: 18, estimated: an iterative divider}
    bits: {value: 64, llvm: kryo}
    pipes: {value: [divide], llvm: kryo}
  fp_compare: {latency: 1, pipes: [xa, xb, ya, yb], llvm: kryo}
  fp_convert: {latency: 4, bits: 64, pipes: [xa, xb], llvm: kryo}
  fp_microcode: {latency: 100, occupancy: 50, pipes: [divide], estimated: foreign}
  fp_to_int: {latency: 1, pipes: [xa, xb, ya, yb], llvm: kryo}
  int_to_fp: {latency: 1, pipes: [xa, xb, ya, yb], llvm: kryo}
  vec_alu: {latency: 1, occupancy: 2, pipes: [xa, xb, ya, yb], measured: cc}
  vec_shift: {latency: 2, bits: 64, pipes: [xa, xb, ya, yb], llvm: kryo}
  vec_mul: {latency: 4, bits: 64, pipes: [xa, xb], measured: cc}
  vec_mul_long: {latency: 4, bits: 64, pipes: [xa, xb], llvm: kryo}
  vec_dot: {latency: 4, bits: 64, pipes: [xa, xb], estimated: foreign}
  vec_div: {latency: 20, occupancy: 20, bits: 64, pipes: [divide], estimated: foreign}
  vec_permute: {latency: 1, occupancy: 2, pipes: [xa, xb], llvm: kryo}
  vec_table: {latency: 1, occupancy: 2, pipes: [xa, xb], llvm: kryo}
  vec_reduce: {latency: 4, bits: 64, pipes: [xa, xb, ya, yb], llvm: kryo}
  predicate: {latency: 2, pipes: [xa, xb], estimated: foreign}
  aes: {latency: 2, occupancy: 2.5, pipes: [xa, xb], fitted: ossl}
  clmul: {latency: 3, occupancy: 3, pipes: [xa], fitted: ossl}
  sha: {latency: 4, occupancy: 3, pipes: [xa], llvm: kryo}
  sha_schedule: {latency: 2, occupancy: 2, pipes: [xa, xb], llvm: kryo}
  other: {latency: 3, pipes: [xa, xb], estimated: a middling cost}

opcodes:
  llvm: kryo
  # Integer
  "EXTR*": {latency: 3, occupancy: 3, pipes: [xa, xb], fitted: rotates}
  "[AS][DB]C*[WX]r": {latency: 2, fitted: carries}
  "RORV*": {pipes: [xa, xb, ya, yb]}
  "[AL]S[LR]V*": {latency: 2}
  "REV*[WX]r": {latency: 1, pipes: [xa, xb]}
  "MOVK*": {pipes: [xa, xb]}
  # Memory
  "LD*RS[BHW]*": {latency: 1}
  "LDR*ro[WX]": {latency: 1}
  "LD*R[BHSD][up][ior]*": {occupancy: 1}
  "LDR[BHSD]ro[WX]": {occupancy: 1}
  "LDUR[BHSD]i": {occupancy: 1}
  "permute:LD[12]*": {pipes: [xa, xb, ya, yb], occupancy: 1}
  # Floating point
  "FMUL[D]*": {latency: 6}
  "F*M[AS][DU][DB]Drrr": {latency: 6}
  "FM[AI][XN]*": {latency: 2}
  "FRINT*": {latency: 2, pipes: [xa, xb, ya, yb]}
  # Vector integer
  "CM[EGHLT]*v*": {latency: 2}
  "[SU]M[AI][XN]v*": {latency: 2}
  "[SU]*[AS][DU][DB][LW]*v*": {latency: 2}
  "[SU]*H[AS][DU][DB]v*": {latency: 2}
  "ADDPv*": {latency: 2}
  "ABSv*": {latency: 2}
  "C[LN][STZ]v*": {latency: 2}
  "[SU]Q[AS][DU][DB]v*": {latency: 3}
  "[SU]ABD*": {latency: 3}
  "*[AS][DU][DB]HNv*": {latency: 4}
  "B[IS][FLT]v*": {pipes: [xa, xb]}
  "REV*v*": {pipes: [xa, xb, ya, yb]}
  "XTNv*": {occupancy: 1, pipes: [xa, xb, ya, yb]}
  "[SU][QR]*SH[LR]*": {latency: 3}
  "[SU]QXT*": {latency: 3}
  "S[LR]I[vd]*": {latency: 3, pipes: [xa, xb]}
  "[SU]*SRA[vd]*": {latency: 3, pipes: [xa, xb]}
  "[SU]ADALP*": {latency: 3, pipes: [xa, xb]}
  "[SU]ABA*": {latency: 4, occupancy: 2}
  "PMULLv*i8": {latency: 2, pipes: [xa, xb, ya, yb]}
  "TB?v16i8[TF]*": {occupancy: 3.4}
  # Cryptography
  "SHA1Hrr": {latency: 1, occupancy: 1, pipes: [xa, xb, ya, yb]}
  "SHA1[CMP]*": {latency: 6, fitted: ossl}
  "SHA256SU1*": {latency: 3}
