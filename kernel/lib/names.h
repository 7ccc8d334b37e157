/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_NAMES_H
#define _PERSISTENT_LIB_NAMES_H

#include <linux/types.h>

struct persistent_refusal;

bool persistent_generic_event(const char *name, u32 *type, u64 *config);
const char *persistent_generic_name(u32 type, u64 config);
int persistent_check_name(const char *name, struct persistent_refusal *why);

#endif /* _PERSISTENT_LIB_NAMES_H */
