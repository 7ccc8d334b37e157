/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_CONFIG_H
#define PERSIST_IO_CREATE_CONFIG_H

#include "create/reconcile.h"

/* Applies files, the *.conf of folders, and standard input for "-". Errors set apply->failed. */
void config_apply(struct apply *apply, char *const *paths, int count);

#endif
