/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_BOOK_GRANT_H
#define _PERSISTENT_BOOK_GRANT_H

#include <linux/types.h>

struct persistent_refusal;

struct persistent_grant {
	phys_addr_t address;
	phys_addr_t size;
};

int persistent_grant_find(struct persistent_grant *grant, const char *option,
			  struct persistent_refusal *why);

#endif /* _PERSISTENT_BOOK_GRANT_H */
