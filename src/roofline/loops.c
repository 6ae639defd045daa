#include "roofline/loops.h"

/* clang-format off */
/* Each chain has variables of its own, since an array might not stay in registers. */
#define CHAINS_7(each, ...)                                                                     \
    each(0, __VA_ARGS__) each(1, __VA_ARGS__) each(2, __VA_ARGS__) each(3, __VA_ARGS__)         \
    each(4, __VA_ARGS__) each(5, __VA_ARGS__) each(6, __VA_ARGS__)
#define CHAINS_12(each, ...)                                                                    \
    CHAINS_7(each, __VA_ARGS__) each(7, __VA_ARGS__) each(8, __VA_ARGS__) each(9, __VA_ARGS__)  \
    each(10, __VA_ARGS__) each(11, __VA_ARGS__)
#define CHAINS_24(each, ...)                                                                    \
    CHAINS_12(each, __VA_ARGS__)                                                                \
    each(12, __VA_ARGS__) each(13, __VA_ARGS__) each(14, __VA_ARGS__) each(15, __VA_ARGS__)     \
    each(16, __VA_ARGS__) each(17, __VA_ARGS__) each(18, __VA_ARGS__) each(19, __VA_ARGS__)     \
    each(20, __VA_ARGS__) each(21, __VA_ARGS__) each(22, __VA_ARGS__) each(23, __VA_ARGS__)

#define DECLARE(chain, one) vector sum##chain = {0}, product##chain = one;
#define STEP(chain, step, code) step(code, sum##chain, product##chain, one);
#define COLLECT(chain, steps) steps += sum##chain * product##chain;

/* There are enough independent chains to cover the latency of every pipe. A step takes two
 * operations to add 1 to each lane that it works on. */
#define ARITHMETIC(name, features, number, bytes, chains, step, code)                           \
    features static double name(uint32_t rounds)                                                \
    {                                                                                           \
        typedef number vector __attribute__((vector_size(bytes)));                              \
        vector one = (vector){0} + 1, steps = {0};                                              \
        CHAINS_##chains(DECLARE, one)                                                           \
        while (rounds--) {                                                                      \
            CHAINS_##chains(STEP, step, code)                                                   \
            CHAINS_##chains(STEP, step, code)                                                   \
            CHAINS_##chains(STEP, step, code)                                                   \
            CHAINS_##chains(STEP, step, code)                                                   \
        }                                                                                       \
        CHAINS_##chains(COLLECT, steps)                                                         \
        double total = 0;                                                                       \
        for (size_t lane = 0; lane < (bytes) / sizeof(number); lane++)                          \
            total += steps[lane];                                                               \
        return 2 * total;                                                                       \
    }

#define READING(name, features, bytes)                                                          \
    features static void name(const char *start, size_t length, size_t passes)                  \
    {                                                                                           \
        typedef float vector __attribute__((vector_size(bytes), may_alias));                    \
        while (passes--) {                                                                      \
            for (const char *at = start; at < start + length; at += LOOPS_BLOCK_BYTES) {        \
                _Pragma("GCC unroll 64")                                                        \
                for (size_t i = 0; i < LOOPS_BLOCK_BYTES / (bytes); i++)                        \
                    (void)((const volatile vector *)(const void *)at)[i];                       \
            }                                                                                   \
        }                                                                                       \
    }

#define ANY_CPU

#if defined(__x86_64__)

#define AVX __attribute__((target("avx")))
#define FMA __attribute__((target("avx2,fma")))
#define AVX512 __attribute__((target("avx512f")))

#define FUSED(type, sum, product, one) \
    __asm__ volatile("vfmadd231" type " %1, %1, %0" : "+v"(sum) : "v"(one))
#define AVX_PAIR(type, sum, product, one)                              \
    __asm__ volatile("vadd" type " %2, %0, %0; vmul" type " %2, %1, %1" \
                     : "+&x"(sum), "+&x"(product) : "x"(one))
#define SSE_PAIR(type, sum, product, one) \
    __asm__ volatile("add" type " %2, %0; mul" type " %2, %1" : "+&x"(sum), "+&x"(product) : "x"(one))

ARITHMETIC(avx512_single, AVX512, float, 64, 12, FUSED, "ps")
ARITHMETIC(avx512_double, AVX512, double, 64, 12, FUSED, "pd")
ARITHMETIC(avx2_single, FMA, float, 32, 12, FUSED, "ps")
ARITHMETIC(avx2_double, FMA, double, 32, 12, FUSED, "pd")
ARITHMETIC(fused_single, FMA, float, 16, 12, FUSED, "ss")
ARITHMETIC(fused_double, FMA, double, 16, 12, FUSED, "sd")
ARITHMETIC(avx_single, AVX, float, 32, 7, AVX_PAIR, "ps")
ARITHMETIC(avx_double, AVX, double, 32, 7, AVX_PAIR, "pd")
ARITHMETIC(sse2_single, ANY_CPU, float, 16, 7, SSE_PAIR, "ps")
ARITHMETIC(sse2_double, ANY_CPU, double, 16, 7, SSE_PAIR, "pd")
ARITHMETIC(paired_single, ANY_CPU, float, 16, 7, SSE_PAIR, "ss")
ARITHMETIC(paired_double, ANY_CPU, double, 16, 7, SSE_PAIR, "sd")
READING(read64, AVX512, 64)
READING(read32, AVX, 32)
READING(read16, ANY_CPU, 16)

static bool has_sse2(void)
{
    return __builtin_cpu_supports("sse2");
}

static bool has_avx(void)
{
    return __builtin_cpu_supports("avx");
}

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512f");
}

const struct loop_set loop_sets[] = {
    {"avx512", 512, true, has_avx512, {avx512_single, avx512_double}, {fused_single, fused_double}, read64},
    {"avx2", 256, true, has_avx2, {avx2_single, avx2_double}, {fused_single, fused_double}, read32},
    {"avx", 256, false, has_avx, {avx_single, avx_double}, {paired_single, paired_double}, read32},
    {"sse2", 128, false, has_sse2, {sse2_single, sse2_double}, {paired_single, paired_double}, read16},
    {0},
};

#elif defined(__aarch64__)

#define FUSED(code, sum, product, one) __asm__ volatile(code : "+w"(sum) : "w"(one))

ARITHMETIC(neon_single, ANY_CPU, float, 16, 24, FUSED, "fmla %0.4s, %1.4s, %1.4s")
ARITHMETIC(neon_double, ANY_CPU, double, 16, 24, FUSED, "fmla %0.2d, %1.2d, %1.2d")
ARITHMETIC(fused_single, ANY_CPU, float, 16, 24, FUSED, "fmadd %s0, %s1, %s1, %s0")
ARITHMETIC(fused_double, ANY_CPU, double, 16, 24, FUSED, "fmadd %d0, %d1, %d1, %d0")
READING(read16, ANY_CPU, 16)

static bool has_neon(void)
{
    return true; /* Linux's AArch64 ABI requires it */
}

const struct loop_set loop_sets[] = {
    {"neon", 128, true, has_neon, {neon_single, neon_double}, {fused_single, fused_double}, read16},
    {0},
};

#else

const struct loop_set loop_sets[] = {{0}};

#endif
/* clang-format on */
