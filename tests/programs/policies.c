/* Work for each example plug-in: a patterned branch, and laps of a list that overfills the L1D. */
#include <stdio.h>

enum { NODES = 1024, LAPS = 30 };

static struct node {
    struct node *next;
    char rest[56];
} nodes[NODES];

static volatile unsigned thirds;

int main(void)
{
    for (size_t i = 0; i < NODES; i++)
        nodes[i * (i + 1) / 2 % NODES].next =
            &nodes[(i + 1) * (i + 2) / 2 % NODES * (i + 1 < NODES)];
    const struct node *node = nodes;
    for (unsigned step = 0; step < NODES * LAPS; step++) {
        node = node->next;
        if (step % 3 == 0)
            thirds++;
    }
    return puts(node == nodes ? "round" : "lost") < 0;
}
