// SPDX-License-Identifier: GPL-2.0
/* Which of the kernel's functions an address in a call chain belongs to. */
#include "recording/chain.h"

/* The frame that follows one of these is where the CPU was interrupted, and not after a call. */
static bool is_exception_code(const struct ksym *symbol)
{
	static const char *const prefixes[] = {
		/* x86 */
		"asm_", "end_repeat_nmi", "exc_xen_hypervisor_callback", "error_return",
		"paranoid_exit", "restore_regs_and_return_to_kernel", "native_irq_return_iret",
		/* arm64 */
		"el1h_64_", "ret_to_kernel",
	};

	return symbol && key_among(symbol->name, prefixes, ARRAY_SIZE(prefixes));
}

const struct ksym *chain_ksym(const struct chain *chain)
{
	const struct sample *sample = chain->sample;
	const struct ksym *symbol = sample_ksym(sample, chain->address);

	/* Only at a function's edge does it matter how the address got into the chain. */
	if (!chain->is_return || (symbol && symbol->address != chain->address))
		return symbol;
	if (is_exception_code(sample_ksym(sample, chain->callee)))
		return sample_ksym(sample, chain->address);
	return sample_ksym(sample, chain_code_address(chain));
}
