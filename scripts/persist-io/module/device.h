/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_DEVICE_H
#define PERSIST_IO_MODULE_DEVICE_H

#include "recording/recording.h"

#define EVENT_DEVICES "/dev/persistent"
#define INSTANCES "/sys/bus/event_source/devices/persistent/instances"

/*
 * The recording holds a reference to the event until recording_close().
 * Returns false, with errno set, if the device cannot be opened.
 */
bool device_try_open(struct recording *recording, const char *name);

/* Opens an event in order to read its records, or exits with the remedy. */
void device_open(struct recording *recording, const char *name);

/*
 * So that a CPU is interrupted only once, the count of a clock or a hardware event may be as
 * old as the first that this process read. A command that goes on calls this for each round.
 */
void device_renew_counts(void);

#endif
