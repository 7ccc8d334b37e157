/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_MODULES_H
#define _PERSISTENT_LIB_MODULES_H

#include <linux/types.h>

struct persistent_module;

int persistent_modules_query(struct persistent_module *arg, bool with_addresses);
int persistent_modules_init(void);
void persistent_modules_exit(void);

#endif /* _PERSISTENT_LIB_MODULES_H */
