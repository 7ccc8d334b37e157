// SPDX-License-Identifier: GPL-2.0
/* Lends this machine's symbols to a file from perf record, or from before dumps had their own. */
#include "machine/host.h"
#include "saved/bare_machine.h"
#include "saved/local.h"

static const struct machine_facts *facts(struct machine *machine)
{
	return &((struct local_machine *)machine)->facts;
}

static bool is_same_kernel(struct local_machine *local)
{
	struct machine *host = host_machine();

	/* The first test keeps the host from saying that its addresses are hidden, to no purpose. */
	if (!local->has_compared && local->kernel_id.size &&
	    !strcmp(local->facts.release, host->ops->facts(host)->release)) {
		host->ops->kernel_code(host, &local->running);
		local->is_same_kernel =
			!memcmp(&local->kernel_id, &local->running.build_id, sizeof(local->kernel_id));
	}
	local->has_compared = true;
	return local->is_same_kernel;
}

static void vdso(struct machine *machine, struct buf *image)
{
	if (is_same_kernel((struct local_machine *)machine))
		host_machine()->ops->vdso(host_machine(), image);
}

void local_machine_init(struct local_machine *local, const struct machine_facts *known)
{
	static struct machine_ops ops;
	const struct machine_ops *host = host_machine()->ops;

	ops = bare_machine_ops;
	ops.facts = facts;
	ops.vdso = vdso;
	ops.open_file = host->open_file;
	ops.stat_file = host->stat_file;
	ops.file_birth = host->file_birth;
	local->machine.ops = &ops;
	local->facts = *known;
}

static const struct kernel_module *find_module(const struct kernel_module *modules, size_t count,
					       const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(modules[i].name, name))
			return &modules[i];
	return NULL;
}

static bool is_same_module(const struct local_machine *local, const char *name)
{
	const struct kernel_module *then =
		find_module((void *)local->modules.data, local->modules.length / sizeof(*then), name);
	const struct kernel_module *now =
		find_module(local->running.modules, local->running.nr_modules, name);

	return then && now && then->start == now->start &&
	       (!then->build_id.size || !memcmp(&then->build_id, &now->build_id, sizeof(now->build_id)));
}

/* Another boot has moved the kernel as a whole, and each module by itself. */
const struct ksym *local_ksym(struct local_machine *local, u64 address)
{
	const struct kernel_code *running = &local->running;
	const struct ksym *symbol;
	u64 shift;

	local->was_asked = true;
	if (!is_same_kernel(local) || !running->start || !local->kernel_start)
		return NULL;
	/* perf starts from _text, and we from _stext only where that is the same or the only one. */
	shift = local->kernel_start - running->start;
	symbol = machine_ksym(host_machine(), address - shift);
	if (!symbol || (symbol->module && (shift || !is_same_module(local, symbol->module))))
		return NULL;
	local->moved = *symbol;
	local->moved.address += shift;
	return &local->moved;
}

void local_machine_free(struct local_machine *local)
{
	kernel_code_free(&local->running);
	buf_free(&local->modules);
}
