# Builds the static probes: `make -f probe/Makefile`, from the root of the tree. They need only a C
# compiler for their instruction set; one without a compiler is left out.
OUT ?= build
ISAS = $(foreach isa,x86_64 aarch64,$(if $(shell command -v $(isa)-linux-gnu-gcc),$(isa)))
FLAGS = -std=gnu17 -D_GNU_SOURCE -O2 -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers $(if $(filter ON,$(WERROR)),-Werror) -Isrc
NAMES = $(basename $(notdir $(wildcard probe/*.c)))

.PHONY: probes
probes: $(ISAS:%=$(OUT)/cputwin-probe-%)

define rules
$(OUT)/cputwin-probe-$1: $(NAMES:%=$(OUT)/probe/$1/%.o)
	@$1-linux-gnu-gcc -static -pthread -o $$@ $$^ -lm

$(OUT)/probe/$1/%.o: probe/%.c $(wildcard probe/*.h) src/base/arith.h
	@mkdir -p $$(@D)
	@$1-linux-gnu-gcc $(FLAGS) -c -o $$@ $$<
endef

$(foreach isa,$(ISAS),$(eval $(call rules,$(isa))))
