/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_FORMAT_H
#define _PERSISTENT_DEFINED_FORMAT_H

struct persistent_event;

char *persistent_definition_format(const struct persistent_event *event);

#endif /* _PERSISTENT_DEFINED_FORMAT_H */
