/* The sum of the same nodes, by following links that lead all over memory, and as an array. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 17 };

static struct node {
    struct node *next;
    long value, rest[6];
} nodes[COUNT];

__attribute__((noipa)) static long list(void)
{
    long sum = 0;
    for (const struct node *node = nodes; node; node = node->next)
        sum += node->value;
    return sum;
}

__attribute__((noipa)) static long array(void)
{
    long sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += nodes[i].value;
    return sum;
}

int main(void)
{
    for (size_t i = 0; i < COUNT; i++) {
        size_t next = (i * 20077 + 12345) % COUNT; /* one cycle through them all */
        nodes[i] = (struct node){.next = next ? &nodes[next] : NULL, .value = (long)i};
    }
    printf("%ld\n", list());
    printf("%ld\n", array());
    return 0;
}
