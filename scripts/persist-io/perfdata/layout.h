/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_LAYOUT_H
#define PERSIST_IO_PERFDATA_LAYOUT_H

#include "base/util.h"

/* perf.data, as Linux describes it in tools/perf/Documentation/perf.data-file-format.txt. */
#define PERF_MAGIC 0x32454c4946524550ULL	/* "PERFILE2" */
#define PIPE_HEADER_SIZE (2 * sizeof(u64))

enum {
	RECORD_HEADER_ATTR		= 64,
	RECORD_HEADER_TRACING_DATA	= 66,
	RECORD_HEADER_BUILD_ID		= 67,
	RECORD_FINISHED_ROUND		= 68,
	RECORD_ID_INDEX			= 69,
	RECORD_AUXTRACE			= 71,
	RECORD_EVENT_UPDATE		= 78,
	RECORD_HEADER_FEATURE		= 80,
	RECORD_COMPRESSED		= 81,
	RECORD_COMPRESSED2		= 83,
};

#define EVENT_UPDATE_NAME 2

enum feature {
	FEATURE_TRACING_DATA	= 1,
	FEATURE_BUILD_ID	= 2,
	FEATURE_HOSTNAME	= 3,
	FEATURE_OSRELEASE	= 4,
	FEATURE_VERSION		= 5,
	FEATURE_ARCH		= 6,
	FEATURE_NRCPUS		= 7,
	FEATURE_CPUDESC		= 8,
	FEATURE_CPUID		= 9,
	FEATURE_CMDLINE		= 11,
	FEATURE_EVENT_DESC	= 12,
	FEATURE_SAMPLE_TIME	= 21,
	FEATURE_DIR_FORMAT	= 24,
	FEATURE_COMPRESSED	= 27,
	FEATURE_CLOCK_DATA	= 29,
	FEATURE_LIMIT,
};

struct section {
	u64 offset;
	u64 size;
};

struct file_header {
	u64 magic;
	u64 size;
	u64 attr_size;
	struct section attrs;
	struct section data;
	struct section unused;
	u64 features[4];
};

#endif
