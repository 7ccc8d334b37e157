/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_STANDIN_H
#define _PERSISTENT_ADOPTED_STANDIN_H

#include "adopted/members.h"

const char *persistent_standin_obstacle(const struct persistent_member *member);
int persistent_standin_open(struct persistent_event *event, struct persistent_member *member);
void persistent_standin_release(struct perf_event *standin);

#endif /* _PERSISTENT_ADOPTED_STANDIN_H */
