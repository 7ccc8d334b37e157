/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_CHAIN_H
#define PERSIST_IO_RECORDING_CHAIN_H

#include "recording/sample.h"

/* Walks the addresses of a sample. Start with { sample }. */
struct chain {
	const struct sample *sample;
	u64 index;
	u64 count;		/* of the addresses so far */
	u64 address;
	u64 callee;		/* the address before this one */
	u16 cpumode;		/* PERF_RECORD_MISC_KERNEL, _USER, or neither for a guest */
	bool is_return;		/* the address is that after a call, or an interrupted one */
};

static inline struct chain chain_at_ip(const struct sample *sample)
{
	return (struct chain){ .sample = sample, .address = sample->ip, .cpumode = sample->cpumode };
}

/* A call that never returns may be its function's last instruction. */
static inline u64 chain_code_address(const struct chain *chain)
{
	return chain->address - chain->is_return;
}

/* For an address in the kernel. As sample_ksym(), it returns NULL if there is no sure name. */
const struct ksym *chain_ksym(const struct chain *chain);

/* Gives only what is in the call chain. */
static inline bool chain_next_entry(struct chain *chain)
{
	const struct sample *sample = chain->sample;

	chain->is_return = chain->count;
	chain->callee = chain->address;
	if (!chain->count)
		chain->cpumode = sample->cpumode;
	while (chain->index < sample->chain_length) {
		chain->address = sample->chain[chain->index++];
		if (chain->address < PERF_CONTEXT_MAX) {
			chain->count++;
			return true;
		}
		chain->is_return = false;
		chain->cpumode = chain->address == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL :
				 chain->address == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER : 0;
	}
	return false;
}

/* The same, but a sample with nothing in its call chain gives its ip. */
static inline bool chain_next(struct chain *chain)
{
	const struct sample *sample = chain->sample;

	if (chain_next_entry(chain))
		return true;
	if (chain->count || !(sample->source->attr.sample_type & PERF_SAMPLE_IP))
		return false;
	chain->count++;
	chain->address = sample->ip;
	chain->cpumode = sample->cpumode;
	return true;
}

#endif
