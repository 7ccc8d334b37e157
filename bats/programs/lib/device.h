/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the test programs that use the devices directly. */
#ifndef TEST_DEVICE_H
#define TEST_DEVICE_H

#include <linux/perf_persistent.h>

int open_event(const char *name, int flags);
struct persistent_info event_info(int fd);

#endif
