/* content.h: hashes of the things that a result depends on. The caller frees each. */
#pragma once

#include <glib.h>

/* Of a list of texts that ends with NULL. */
char *content_of_texts(const char *const *texts);
#define CONTENT_OF(...) content_of_texts((const char *const[]){__VA_ARGS__, NULL})

/* Of a regular file's bytes; "none" for anything else. */
char *content_of_file(const char *path);

/* Of this build of cputwin. */
char *content_of_simulator(void);
