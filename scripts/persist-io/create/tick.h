/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_TICK_H
#define PERSIST_IO_CREATE_TICK_H

/* Says so if this adopted event makes perf keep the tick running on the nohz_full CPUs. */
void note_tick(const char *name);

#endif
