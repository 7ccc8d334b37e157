/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_SPARE_H
#define _PERSISTENT_LIB_SPARE_H

#include <linux/types.h>

u64 persistent_spare_memory(void);

#endif /* _PERSISTENT_LIB_SPARE_H */
