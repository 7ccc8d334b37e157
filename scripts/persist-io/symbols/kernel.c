// SPDX-License-Identifier: GPL-2.0
/* Names for the kernel's addresses in samples. */
#include "symbols/kernel.h"

struct frame kernel_frame(const struct chain *at)
{
	struct frame frame = {
		.address = at->address,
		.kernel = at->cpumode == PERF_RECORD_MISC_KERNEL,
	};
	const struct ksym *symbol = frame.kernel ? chain_ksym(at) : NULL;

	if (symbol) {
		frame.symbol = symbol->name;
		frame.offset = frame.address - symbol->address;
		frame.object = symbol->module;
	}
	return frame;
}
