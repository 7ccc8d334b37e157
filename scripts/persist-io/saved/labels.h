/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_LABELS_H
#define PERSIST_IO_SAVED_LABELS_H

#include "base/counts.h"
#include "recording/sample.h"

/* What perf's side-band records name outright: cgroups and BPF programs. A zeroed one is empty. */
struct labels {
	struct counts texts;
	struct counts cgroups;	/* by id; the value is the index of the path in @texts, plus 1 */
	void *code;		/* a tree of ranges that do not overlap */
};

/* Give it each side-band record, in order of time. */
void labels_learn(struct labels *labels, const struct perf_event_header *record);

/* Both give NULL if they do not know. The texts last until labels_free(). */
const char *labels_cgroup(const struct labels *labels, const struct sample *sample);
const struct ksym *labels_ksym(const struct labels *labels, u64 address);
void labels_free(struct labels *labels);

#endif
