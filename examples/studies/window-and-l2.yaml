# How large should the window and the L2 be? `make demo` builds the programs.
format_version: 1
name: Window and L2
machines: [neoverse-n1]
vary:
  core.rob: [32, 64, 128]
  l2.size: 256K..4M:x2
workloads:
  - ../../build/examples/chase
  - {command: ../../build/examples/words, max: 10M}
