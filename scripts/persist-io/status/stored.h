/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_STORED_H
#define PERSIST_IO_STATUS_STORED_H

#include "module/instance.h"

/* Adds what a dump keeps of a live event's status. It adds nothing if the event has gone. */
void status_pack(struct buf *out, const char *name);

/* Makes @instance of it, but for its rings. Returns false if it is damaged. Free it in any case. */
bool status_unpack(struct instance *instance, struct unpack in);

#endif
