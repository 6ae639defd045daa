/* harness.h: what the simulator's unit tests share. */
#pragma once

#include "suite.h"

#include "core/core.h"

/* tests/unit/toy.yaml, after the given KEY=VALUE settings. */
#define TOY(...) toy_machine((char *[]){"core.width=4", ##__VA_ARGS__, NULL})
struct machine *toy_machine(char *const *overrides);

#define R(n) (REG_INT + (n))
#define V(n) (REG_VECTOR + (n))

/* A micro-op with a slot of its own: class, destination, then sources. */
#define UOP(class_, destination, ...)            \
    ((struct uop){.class = CLASS_##class_,       \
                  .destinations = {destination}, \
                  .sources = {__VA_ARGS__},      \
                  .opens_slot = true,            \
                  .bytes = 8})

/* Runs micro-ops that need no fetching, and returns the cycle in which the last retires. */
uint64_t run_uops(struct core *core, const struct machine *machine, const struct uop *uops,
                  size_t count, const access_t *accesses);
