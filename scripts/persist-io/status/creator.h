/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_CREATOR_H
#define PERSIST_IO_STATUS_CREATOR_H

#include "module/instance.h"

/* Of one of the creator's two uids. NULL if there is none, or it is not known. */
const char *user_name(const struct instance *instance, u64 uid);

/* The creator's command line, as a shell would take it, to be freed; or NULL. */
char *creator_command(const struct instance *instance);

/* "alice, as root, in bash[7], child of sshd" */
void creator_describe(struct buf *out, const struct instance *instance);

#endif
