/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_RUN_PERF_H
#define PERSIST_IO_CREATE_RUN_PERF_H

/* Makes the detached event @name of what 'perf record @words' sets up, or refuses. */
void record_with_perf(const char *name, char *const *words, int count);

#endif
