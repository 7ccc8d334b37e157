// SPDX-License-Identifier: GPL-2.0
/*
 * slices
 *
 * Print a timeline from persist-io's own writer, with times that no guest's clock gets to.
 * Each track has slices that touch, from a power of two nanoseconds on: 1 s to 146 years.
 */
#include <stdlib.h>
#include <unistd.h>

#include "report/trace_events.h"

int main(void)
{
	struct buf out = {};
	struct json json = { .out = &out };

	json_object(&json, NULL);
	json_array(&json, "traceEvents");
	for (u32 bits = 30; bits <= 62; bits++) {
		u64 time = (1ULL << bits) + (1ULL << bits) / 100 * (random() % 100);

		for (int i = 0; i < 60; i++) {
			u64 length = 1 + random() % (1 << (1 + i % 30));

			trace_begin_slice(&json, (struct trace_track){ 1, bits }, "task", "", time,
					  time + length);
			json_number(&json, "length", length);
			trace_end(&json);
			time += length;
		}
	}
	json_end_array(&json);
	json_end_object(&json);
	buf_flush(&out, STDOUT_FILENO, "standard output");
	return 0;
}
