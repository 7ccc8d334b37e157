/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of the race that read through the PMU: with a descriptor, and with stock perf. */
#ifndef TEST_RACE_PERF_H
#define TEST_RACE_PERF_H

void step_perf_fd(void);
void step_stock_perf(void);

#endif
