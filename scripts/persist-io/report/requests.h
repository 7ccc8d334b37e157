/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_REQUESTS_H
#define PERSIST_IO_REPORT_REQUESTS_H

#include "report/waits.h"

/* A block request under way. Records give it no identity but its place and operation. */
struct block_request {
	struct block_request *next;
	u64 sector;		/* the first that has yet to complete */
	u32 sectors;
	bool is_issued;
	bool is_requeued;
	bool is_given;		/* a persistent:slow_io record has come before its completion */
	struct interval interval;
};

/* A zeroed one is empty. */
struct requests {
	struct block_request **buckets;
	u32 count;
};

/* @like has the device, sectors and operation. One that is too many makes it forget the others. */
struct block_request *requests_add(struct requests *requests, const struct interval *like);

/* The oldest that goes on at @like's sector, or NULL. An empty rwbs stands for any operation. */
struct block_request *requests_find(struct requests *requests, const struct interval *like,
				    bool is_issued);

/* After a partial completion. */
void requests_advance(struct requests *requests, struct block_request *request, u32 sectors);
void requests_remove(struct requests *requests, struct block_request *request);
void requests_clear(struct requests *requests);

#endif
