/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_SERVICE_H
#define PERSIST_IO_REPORT_SERVICE_H

#include "base/buf.h"

/* Names the service of each cgroup. A zeroed one is ready. */
struct services {
	const char *cgroup;	/* the last that was asked for */
	struct buf name;
};

/*
 * The systemd unit that holds a cgroup from item_cgroup(), or else its path; empty for NULL.
 * It is not escaped, and is valid until the next call.
 */
const char *service_of(struct services *services, const char *cgroup);
void services_free(struct services *services);

#endif
