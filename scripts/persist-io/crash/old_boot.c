// SPDX-License-Identifier: GPL-2.0
/* What is known of the machine as it was before a crash. */
#include <stdlib.h>
#include <time.h>

#include "crash/old_boot.h"
#include "machine/cpulist.h"
#include "machine/host.h"
#include "machine/host_kernel.h"
#include "saved/bare_machine.h"

#define PANIC "Kernel panic - not syncing: "

static struct old_boot *boot_of(struct machine *machine)
{
	return (struct old_boot *)machine;
}

static const struct machine_facts *facts(struct machine *machine)
{
	return &boot_of(machine)->facts;
}

static const char *boot_id(struct machine *machine)
{
	return boot_of(machine)->remains->boot_id;
}

static u64 time_slept(struct machine *machine)
{
	const struct persistent_boot *label = &boot_of(machine)->label;

	/* The two were read one after the other. No suspend is as short as this. */
	return label->now_boot > label->now_monotonic + NSEC_PER_SEC / 1000 ?
		       label->now_boot - label->now_monotonic : 0;
}

const struct old_symbols *old_boot_symbols(struct old_boot *boot)
{
	if (!boot->machine.has_ksyms) {
		old_symbols_load(&boot->symbols, boot->remains);
		boot->machine.ksyms = boot->symbols.ksyms;
		boot->machine.has_ksyms = true;
	}
	return &boot->symbols;
}

static void load_ksyms(struct machine *machine, struct ksyms *ksyms)
{
	*ksyms = old_boot_symbols(boot_of(machine))->ksyms;
}

static char *printk_formats(struct machine *machine, size_t *length)
{
	return remains_text(boot_of(machine)->remains, 0, PERSISTENT_TEXT_STRINGS, 0, 0, length);
}

static struct build_id kernel_id(const struct old_boot *boot)
{
	size_t size = 0;
	char *notes = remains_text(boot->remains, 0, PERSISTENT_TEXT_NOTES, 0, 0, &size);
	const struct build_id id = build_id_in_notes(notes, size);

	free(notes);
	return id;
}

/* It lists no module, so perf is told of their functions one by one, and needs no files. */
static void kernel_code(struct machine *machine, struct kernel_code *code)
{
	const struct old_symbols *symbols = old_boot_symbols(boot_of(machine));

	code->first_symbol = symbols->first_symbol;
	code->start = symbols->start;
	code->build_id = kernel_id(boot_of(machine));
}

/* That of the running kernel will do if it is the same kernel. */
static void vdso(struct machine *machine, struct buf *image)
{
	const struct build_id then = kernel_id(boot_of(machine)), now = host_kernel_id();

	if (then.size && !memcmp(&then, &now, sizeof(now)))
		host_machine()->ops->vdso(host_machine(), image);
}

static const struct machine_ops *old_boot_ops(void)
{
	const struct machine_ops *host = host_machine()->ops;
	static struct machine_ops ops;

	ops = bare_machine_ops;
	ops.facts = facts;
	ops.boot_id = boot_id;
	ops.time_slept = time_slept;
	ops.load_ksyms = load_ksyms;
	ops.printk_formats = printk_formats;
	ops.kernel_code = kernel_code;
	ops.vdso = vdso;
	ops.open_file = host->open_file;
	ops.stat_file = host->stat_file;
	ops.file_birth = host->file_birth;
	return &ops;
}

static void advance(struct persistent_boot *label, u64 step)
{
	label->now_real += step;
	label->now_boot += step;
	label->now_monotonic += step;
	label->now_raw += step;
	label->now_perf += step;
}

/* kdump starts before anything can write the label, so the messages may know more. */
static void heed_messages(struct old_boot *boot)
{
	const struct entries all = remains_all(boot->remains, 0, PERSISTENT_ENTRY_MESSAGE);
	struct persistent_boot *label = &boot->label;

	for (size_t i = 0; i < all.count; i++) {
		const struct persistent_message *message = all.each[i].data;

		if (message->time > label->now_boot) {
			advance(label, message->time - label->now_boot);
			label->now_real = message->time + message->real_offset;
			boot->is_undated = false;
		}
		if (!label->ending && !message->flags && !strncmp(message->text, PANIC, strlen(PANIC))) {
			label->ending = PERSISTENT_ENDING_PANIC;
			memcpy(label->reason, message->text + strlen(PANIC), sizeof(message->text) - strlen(PANIC));
		}
	}
}

static char *fact(const char *text, size_t room)
{
	return *text ? plain_copy(text, room) : xstrdup("unknown");
}

void old_boot_init(struct old_boot *boot, const struct remains *remains)
{
	const struct persistent_boot *found = remains_label(remains), *label = &boot->label;

	*boot = (struct old_boot){
		.machine.ops = old_boot_ops(),
		.remains = remains,
		.has_label = found,
		.is_undated = !found,
	};
	if (found)
		boot->label = *found;
	heed_messages(boot);
	boot->reason = plain_copy(label->reason, sizeof(label->reason));
	boot->facts = (struct machine_facts){
		.hostname = fact(label->hostname, sizeof(label->hostname)),
		.release = fact(label->release, sizeof(label->release)),
		.arch = fact(label->arch, sizeof(label->arch)),
		.nr_cpus = label->nr_cpus <= CPULIST_MAX ? label->nr_cpus : 0,
		.nr_online_cpus = label->nr_online_cpus <= CPULIST_MAX ? label->nr_online_cpus : 0,
		.page_size = remains->page_size,
	};
}

void old_boot_free(struct old_boot *boot)
{
	free((char *)boot->facts.hostname);
	free((char *)boot->facts.release);
	free((char *)boot->facts.arch);
	free(boot->reason);
}

static u64 now_on(const struct persistent_boot *label, int clockid)
{
	switch (clockid) {
	case CLOCK_BOOTTIME:
		return label->now_boot;
	case CLOCK_MONOTONIC:
		return label->now_monotonic;
	case CLOCK_MONOTONIC_RAW:
		return label->now_raw;
	case CLOCK_REALTIME:
	case CLOCK_TAI:
		return label->now_real;
	default:
		return label->now_perf;
	}
}

void old_boot_set_clocks(const struct old_boot *boot, struct persistent_info *info, u64 newest)
{
	struct persistent_boot label = boot->label;

	if (newest > now_on(&label, info->clockid))
		advance(&label, newest - now_on(&label, info->clockid));
	info->now = now_on(&label, info->clockid);
	info->now_real = label.now_real;
	info->now_boot = label.now_boot;
}
