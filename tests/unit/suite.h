/* suite.h: how a unit test is declared. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the name is base/error.h's */

#include <glib.h>

/* Defines a test and adds it to the run. */
#define TEST(name)                                            \
    static void name(void);                                   \
    static void run_##name(void **state)                      \
    {                                                         \
        (void)state;                                          \
        name();                                               \
    }                                                         \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        harness_add(#name, run_##name);                       \
    }                                                         \
    static void name(void)

void harness_add(const char *name, CMUnitTestFunction function);
