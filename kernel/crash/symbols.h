/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CRASH_SYMBOLS_H
#define _PERSISTENT_CRASH_SYMBOLS_H

#include <linux/types.h>

int persistent_symbols_start(bool survives, size_t limit);
void persistent_symbols_stop(void);
void persistent_symbols_init(void);

#endif /* _PERSISTENT_CRASH_SYMBOLS_H */
