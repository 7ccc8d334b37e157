/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SNAPSHOT_COPY_H
#define _PERSISTENT_SNAPSHOT_COPY_H

#include "snapshot/snapshots.h"

/**
 * struct persistent_order - a snapshot to be taken
 * @cause: why
 * @fuse: the one to reset once the records are safe; NULL if by hand, or if that is done
 */
struct persistent_order {
	struct persistent_cause cause;
	struct persistent_fuse *fuse;
};

int persistent_copy_make(struct persistent_event *live, const char *name,
			 struct persistent_order *order, struct persistent_refusal *why);

#endif /* _PERSISTENT_SNAPSHOT_COPY_H */
