#include "cli/commands.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int command_sweep(char **argv)
{
    return EXIT_BAD_INPUT;
}
