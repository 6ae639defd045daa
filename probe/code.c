#include "code.h"

#include <string.h>
#include <sys/mman.h>

enum {
    RING_BYTES = 2 * CODE_MAX_BYTES,
    PAGE_BYTES = 4096,
    FRAME_BYTES = 512,
    NEAR_BYTES = 1 << 19
};

static uint8_t *ring, *ring_end, *unused;

#ifdef __aarch64__
#include <sys/auxv.h>

const struct target *const code_target = &target_aarch64;

static bool has_extension(const char *name)
{
    static const struct {
        const char *name;
        unsigned long bit;
    } known[] = {{"aes", HWCAP_AES},     {"pmull", HWCAP_PMULL},     {"sha2", HWCAP_SHA2},
                 {"crc32", HWCAP_CRC32}, {"asimddp", HWCAP_ASIMDDP}, {"sve", HWCAP_SVE},
                 {"paca", HWCAP_PACA}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0)
            return getauxval(AT_HWCAP) & known[i].bit;
    return false;
}
#else
#include <cpuid.h>

const struct target *const code_target = &target_x86;

static bool has_extension(const char *name)
{
#define HAS(feature) (strcmp(name, feature) == 0 && __builtin_cpu_supports(feature))
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (strcmp(name, "sha") == 0)
        return __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_SHA;
    if (strcmp(name, "avxvnni") == 0)
        return has_extension("avx2") && __get_cpuid_count(7, 1, &a, &b, &c, &d) && a & bit_AVXVNNI;
    return HAS("ssse3") || HAS("sse4.2") || HAS("popcnt") || HAS("aes") || HAS("pclmul") ||
           HAS("avx") || HAS("avx2") || HAS("fma") || HAS("bmi2");
}
#endif

bool op_is_available(enum op op)
{
    const char *extension = code_target->extension(op);
    return extension && (!*extension || has_extension(extension));
}

const char *code_open(void)
{
    if (ring)
        return NULL;
    struct arena arena = arena_take(RING_BYTES, CODE_MAX_BYTES + HUGE_PAGE_BYTES, true);
    if (!arena.bytes)
        return "the memory limit leaves no room for generated code";
    if (!code_allow(arena)) {
        arena_give_back(arena);
        return "the system forbids executable memory, which generated code needs";
    }
    ring = unused = (uint8_t *)arena.bytes;
    ring_end = ring + arena.size;
    return NULL;
}

bool code_allow(struct arena arena)
{
    return mprotect(arena.bytes, arena.size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

struct code code_begin_at(uint8_t *start)
{
    struct code code = {code_target, start, start, false};
    code_target->enter(&code);
    return code;
}

struct code code_begin(size_t bytes)
{
    size_t taken = (bytes + FRAME_BYTES + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    if (taken > (size_t)(ring_end - unused))
        unused = ring;
    unused += taken;
    return code_begin_at(unused - taken);
}

const uint8_t *code_top(struct code *code)
{
    code->target->pad(code, -(uintptr_t)code->at % 64);
    return code->at;
}

void code_loop(struct code *code, const uint8_t *top)
{
    emit(code, OP_COUNT_DOWN, R_ROUNDS, 0, 0);
    if (code->at - top < NEAR_BYTES && top - code->at < NEAR_BYTES) {
        emit_branch(code, OP_IF_NOT_ZERO, top);
        return;
    }
    uint8_t *exit = code->at + 16;
    emit_branch(code, OP_IF_ZERO, exit);
    emit_branch(code, OP_JUMP, top);
    code->at = exit;
}

void code_skip_if(struct code *code, enum op branch, int nops)
{
    struct code first_pass = *code;
    emit_with(&first_pass, branch, 0, 0, 0);
    while (nops--)
        emit(&first_pass, OP_NOP, 0, 0, 0);
    emit_branch(code, branch, first_pass.at);
    code->at = first_pass.at;
}

void code_flush(const uint8_t *from, const uint8_t *to)
{
    __builtin___clear_cache((char *)from, (char *)to);
}

routine *code_end(struct code *code)
{
    code->target->leave(code);
    code_flush(code->start, code->at);
    return (routine *)(void *)code->start;
}
