/* SPDX-License-Identifier: GPL-2.0 */
/* The step of the race that takes, reads and releases snapshots. */
#ifndef TEST_RACE_SNAPSHOT_H
#define TEST_RACE_SNAPSHOT_H

void step_snapshot(void);

#endif
