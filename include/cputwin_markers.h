/* cputwin_markers.h: marks the part of a program that `cputwin run` reports on.
 *
 *     CPUTWIN_START();
 *     work();
 *     CPUTWIN_STOP();
 *
 * Any number of such regions add up, and they cover all threads. Each marker is an instruction
 * that does nothing and a jump to the next, so a real processor passes over it. The compiler moves
 * no memory access across one, but may move arithmetic on local variables.
 */
#ifndef CPUTWIN_MARKERS_H
#define CPUTWIN_MARKERS_H

#define CPUTWIN_ASM_(text) __asm__ __volatile__(text "\n1:" : : : "memory")

#if defined(__GNUC__) && defined(__x86_64__) /* nopl 0x4357c70N(%rax); jmp */
#define CPUTWIN_MARK_(n) CPUTWIN_ASM_(".byte 0x0f, 0x1f, 0x80, " #n ", 0xc7, 0x57, 0x43, 0xeb, 0")
#elif defined(__GNUC__) && defined(__aarch64__)
#define CPUTWIN_MARK_(n) CPUTWIN_ASM_("movz xzr, 0xc70" #n "\nb 1f")
#elif defined(__GNUC__) && defined(__riscv)
#define CPUTWIN_MARK_(n) CPUTWIN_ASM_("lui zero, 0xc70" #n "\nj 1f")
#else
#define CPUTWIN_MARK_(n) ((void)0)
#endif

#define CPUTWIN_START() CPUTWIN_MARK_(1)
#define CPUTWIN_STOP() CPUTWIN_MARK_(2)

#endif
