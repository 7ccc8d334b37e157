/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_BOOT_H
#define _PERSISTENT_DEFINED_BOOT_H

#include <linux/init.h>
#include <linux/types.h>

void __init persistent_boot_create(bool last_try);

#endif /* _PERSISTENT_DEFINED_BOOT_H */
