/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_COMPARE_H
#define PERSIST_IO_CREATE_COMPARE_H

#include "create/family.h"
#include "definition/definition.h"

/*
 * Takes out of @wanted, which is settled, the sources that the family records.
 * Any other difference is refused, and then @wanted stays whole.
 */
void compare_family(struct definition *wanted, const struct family *family);

#endif
