/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rules for references, from docs/api/interface.md. Nothing here asks the kernel. Unlike the
 * module, it keeps no count: an event's references are found by looking at everything open.
 */
#ifndef TEST_MODEL_RULES_H
#define TEST_MODEL_RULES_H

#include <stdbool.h>

#define NR_NAMES	5
#define NR_HANDLES	10

extern const char *const names[NR_NAMES];

enum kind { DEVICE, CONTROLLER, PERF, NR_KINDS };

extern struct event {
	bool exists, detached, has_ring;
} events[NR_NAMES];

/* A descriptor or a mapping. All that come from one open have the same @file. */
extern struct handle {
	/* 0 in a free slot. */
	unsigned int file;
	enum kind kind;
	bool readable, writable;
	bool holds[NR_NAMES];
} handles[NR_HANDLES];

struct word {
	int name;
	bool detach;
};

/* Open files of that kind that hold the event. */
int model_holders(int name, enum kind kind);

int model_refcount(int name);

/* The rest return the negated errno that is due, or 0. @control is NULL for a write to "create". */
int model_create(int name, bool has_ring, const struct handle *control);

/* @name is -1 for the control device. */
int model_open(struct handle *handle, enum kind kind, int name, bool readable, bool writable);

int model_open_perf(struct handle *handle, int name, bool sampling);
int model_map(struct handle *mapping, const struct handle *handle);
void model_close(struct handle *handle);

/* A command takes effect whole or not at all. */
int model_words(const struct word *words, int nr);

/* "name" or "!name", for every event that the file holds. */
int model_ioctl(const struct handle *handle, bool detach);

#endif
