/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_COMMANDS_H
#define _PERSISTENT_FS_COMMANDS_H

struct kobject;

int persistent_commands_init(struct kobject *pmu);
void persistent_commands_exit(struct kobject *pmu);

#endif /* _PERSISTENT_FS_COMMANDS_H */
