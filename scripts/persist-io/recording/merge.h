/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_MERGE_H
#define PERSIST_IO_RECORDING_MERGE_H

#include "recording/recording.h"

/*
 * Makes one recording of several that come from one boot of a machine, and takes over
 * @parts, an array to be freed. It has all their rings and sources, with one clock and
 * no id twice. Exits if their records cannot be put in one order.
 */
void recording_merge(struct recording *whole, struct recording *parts, u32 count);

#endif
