/* Two versions of one program. With -DNEW, `stir` does twice the work, and `fresh` replaces
 * `stale`. */
#ifdef NEW
#define STIRS 40000
#define OTHER fresh
#else
#define STIRS 20000
#define OTHER stale
#endif

#define LOOP(name, rounds)                             \
    __attribute__((noipa)) static void name(void)      \
    {                                                  \
        for (volatile int i = 0; i < (rounds); i += 1) \
            continue;                                  \
    }

LOOP(stir, STIRS)
LOOP(steady, 30000)
LOOP(OTHER, 2000)

int main(void)
{
    stir();
    steady();
    OTHER();
    return 0;
}
