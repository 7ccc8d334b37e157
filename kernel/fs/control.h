/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_CONTROL_H
#define _PERSISTENT_FS_CONTROL_H

int persistent_control_init(void);
void persistent_control_start(void);
void persistent_control_exit(void);

#endif /* _PERSISTENT_FS_CONTROL_H */
