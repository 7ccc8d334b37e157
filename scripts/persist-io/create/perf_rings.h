/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_PERF_RINGS_H
#define PERSIST_IO_CREATE_PERF_RINGS_H

/* Refuses if there is no room for the rings that perf record would map, given these arguments. */
void check_perf_rings(char *const *words, int count);

#endif
