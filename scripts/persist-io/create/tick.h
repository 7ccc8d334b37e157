/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_TICK_H
#define PERSIST_IO_CREATE_TICK_H

/* A sentence to free if this adopted event keeps the tick running on the nohz_full CPUs; or NULL. */
char *tick_notice(const char *name);

/* Prints that as a note. */
void note_tick(const char *name);

#endif
