/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_SMCA_H
#define PERSIST_IO_RAS_SMCA_H

#include "ras/error.h"

enum smca_kind {
	SMCA_NONE,	/* the record names no unit */
	SMCA_CACHE,	/* the architecture's error code is true of this unit */
	SMCA_MEMORY,
	SMCA_OTHER,
};

/* Names the unit of an AMD or Hygon machine check. The last two kinds also get their class. */
enum smca_kind smca_decode(struct ras_error *error, u64 status, bool has_syndrome);

/* @signature is EAX of CPUID's leaf 1. */
static inline u32 cpuid_family(u32 signature)
{
	const u32 base = signature >> 8 & 0xf;

	return base == 0xf ? base + (signature >> 20 & 0xff) : base;
}

#endif
