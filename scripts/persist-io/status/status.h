/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_STATUS_H
#define PERSIST_IO_STATUS_STATUS_H

#include "base/json.h"
#include "base/outfile.h"
#include "module/instance.h"

/* The forms of list and status. */
void instance_json(struct json *json, const struct instance *instance, bool detail);
void instance_text(struct buf *out, const struct instance *instance);
void instances_table(struct buf *out, const struct instance *instances, size_t count);

/* For files that have only their records, and the names of their sources. */
void instance_brief_json(struct json *json, const struct instance *instance);
void instance_brief_text(struct buf *out, const struct instance *instance);

/* The metrics of these events, or of all if there are none. False if some could not be read. */
bool metrics_export(const struct outfile *file, const char *const *names, int count);

#endif
