/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_RESERVED_H
#define _PERSISTENT_FS_RESERVED_H

int persistent_reserved_init(void);
void persistent_reserved_exit(void);

#endif /* _PERSISTENT_FS_RESERVED_H */
