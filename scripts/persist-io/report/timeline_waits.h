/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_TIMELINE_WAITS_H
#define PERSIST_IO_REPORT_TIMELINE_WAITS_H

#include "report/report.h"

/* The timeline's tracks of threads and disks. */
struct wait_tracks;

/* From now on, report_next() adds to the array that is open in @json, with pids from @first_pid. */
struct wait_tracks *wait_tracks_open(struct report *report, struct json *json, u32 first_pid);

/* After the last item, and while the array is still open. */
void wait_tracks_close(struct wait_tracks *tracks);

#endif
