/* Works, waits until nobody holds the lock on the file argv[1], and works again. */
#include <fcntl.h>
#include <sys/file.h>

static volatile unsigned sum;

static void work(void)
{
    for (unsigned i = 0; i < 5000; i++)
        sum = sum / 3 + i;
}

int main(int argc, char **argv)
{
    work();
    if (argc != 2 || flock(open(argv[1], O_RDONLY), LOCK_SH) != 0)
        return 1;
    work();
    return 0;
}
