/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_CLOCKS_H
#define PERSIST_IO_SAVED_CLOCKS_H

#include "saved/shelf.h"

/* Makes the shelf's volumes from @paths, which it takes over, and gives them one clock. */
void clocks_line_up(struct shelf *shelf, char **paths, size_t count);

#endif
