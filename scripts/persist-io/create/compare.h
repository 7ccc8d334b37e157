/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_COMPARE_H
#define PERSIST_IO_CREATE_COMPARE_H

#include "create/define.h"
#include "create/family.h"

/*
 * Takes out of @wanted, which is settled, the sources that the family records.
 * Any other difference is refused, and then @wanted stays whole.
 */
void compare_family(struct definition *wanted, const struct family *family);

/*
 * Fills in the change that each member needs for the family to mean @wanted. The first
 * gets the new sources. Refuses, with EEXIST, the differences that no change can mend.
 */
void plan_update(const struct definition *wanted, const struct family *family,
		 struct amendment *each);

#endif
