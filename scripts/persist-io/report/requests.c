// SPDX-License-Identifier: GPL-2.0
/* The block requests under way, by device and sector. */
#include <stdlib.h>

#include "report/requests.h"

#define BUCKET_BITS 12

/* More than devices take at once. The rest are those that merged, and so never complete. */
#define MAX_REQUESTS 65536

static struct block_request **bucket_of(struct requests *requests, u32 dev, u64 sector)
{
	if (!requests->buckets)
		requests->buckets = xcalloc(1 << BUCKET_BITS, sizeof(*requests->buckets));
	return &requests->buckets[(sector + dev) * 0x9e3779b97f4a7c15ULL >> (64 - BUCKET_BITS)];
}

static void link_last(struct requests *requests, struct block_request *request)
{
	struct block_request **at = bucket_of(requests, request->interval.io.dev, request->sector);

	while (*at)
		at = &(*at)->next;
	request->next = NULL;
	*at = request;
}

static void take_out(struct requests *requests, struct block_request *request)
{
	struct block_request **at = bucket_of(requests, request->interval.io.dev, request->sector);

	while (*at != request)
		at = &(*at)->next;
	*at = request->next;
}

struct block_request *requests_add(struct requests *requests, const struct interval *like)
{
	struct block_request *request = xcalloc(1, sizeof(*request));

	if (requests->count == MAX_REQUESTS)
		requests_clear(requests);
	requests->count++;
	request->interval = *like;
	request->sector = like->io.sector;
	request->sectors = like->io.sectors;
	link_last(requests, request);
	return request;
}

struct block_request *requests_find(struct requests *requests, const struct interval *like,
				    bool is_issued)
{
	struct block_request *request = *bucket_of(requests, like->io.dev, like->io.sector);

	for (; request; request = request->next) {
		if (request->interval.io.dev != like->io.dev ||
		    request->sector != like->io.sector || request->is_issued != is_issued)
			continue;
		/* A write with a flush completes once more, with no sectors. */
		if (!*like->io.rwbs ||
		    (rwbs_operation(like->io.rwbs) == rwbs_operation(request->interval.io.rwbs) &&
		     !like->io.sectors == !request->sectors))
			break;
	}
	return request;
}

void requests_advance(struct requests *requests, struct block_request *request, u32 sectors)
{
	take_out(requests, request);
	request->sector += sectors;
	request->sectors -= sectors;
	link_last(requests, request);
}

void requests_remove(struct requests *requests, struct block_request *request)
{
	take_out(requests, request);
	requests->count--;
	free(request);
}

void requests_clear(struct requests *requests)
{
	for (u32 i = 0; requests->buckets && i < 1 << BUCKET_BITS; i++)
		while (requests->buckets[i])
			requests_remove(requests, requests->buckets[i]);
	free(requests->buckets);
	requests->buckets = NULL;
}
