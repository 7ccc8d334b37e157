/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_LOCAL_H
#define PERSIST_IO_SAVED_LOCAL_H

#include "machine/machine.h"

/*
 * The machine of a file that holds no symbols. It offers this machine's files, of which a
 * reader takes only those that it can show to be the same; and this kernel's symbols, if the
 * recorded one had its build id.
 */
struct local_machine {
	struct machine machine;
	struct machine_facts facts;
	struct build_id kernel_id;
	u64 kernel_start;
	struct buf modules;		/* of struct kernel_module, with no paths */

	bool has_compared;
	bool is_same_kernel;
	bool was_asked;			/* for a kernel's symbol */
	struct kernel_code running;
	struct ksym moved;
};

void local_machine_init(struct local_machine *local, const struct machine_facts *facts);

/* Valid until the next call; or NULL. */
const struct ksym *local_ksym(struct local_machine *local, u64 address);
void local_machine_free(struct local_machine *local);

#endif
