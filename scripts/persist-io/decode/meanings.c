// SPDX-License-Identifier: GPL-2.0
/* Finds the system calls, errors and signals in records, and gives their names. */
#include <event-parse.h>

#include "decode/meanings.h"
#include "decode/names.h"
#include "recording/chain.h"

/* The way into a call is within this many frames of the kernel's outermost. */
#define ENTRY_FRAMES 3

struct names {
	const char *syscall;
	const char *error;
	const char *signal;
};

/* Which of a call's arguments is a signal, or -1. */
static int signal_argument(const char *call)
{
	static const struct {
		const char *call;
		int index;
	} calls[] = {
		{ "kill", 1 }, { "tkill", 1 }, { "tgkill", 2 }, { "pidfd_send_signal", 1 },
		{ "rt_sigqueueinfo", 1 }, { "rt_tgsigqueueinfo", 2 }, { "rt_sigaction", 0 },
	};

	for (size_t i = 0; call && i < ARRAY_SIZE(calls); i++)
		if (call[0] == calls[i].call[0] && !strcmp(call, calls[i].call))
			return calls[i].index;
	return -1;
}

static struct number_place place_of(const struct tep_event *format, const char *name)
{
	const struct tep_format_field *field = tep_find_field((struct tep_event *)format, name);
	u32 size = !field ? 0 : field->arraylen ? field->size / field->arraylen : (u32)field->size;

	if (size != sizeof(u32) && size != sizeof(u64))
		return (struct number_place){};
	return (struct number_place){ field->offset, size };
}

void meanings_init(struct meanings *meanings, const struct tep_event *format,
		   struct machine *machine)
{
	const char *system = format->system, *name = format->name;

	*meanings = (struct meanings){};
	if (!strcmp(system, "raw_syscalls") ||
	    (!strcmp(system, "persistent") && !strcmp(name, "slow_syscall"))) {
		meanings->syscall = place_of(format, "id");
		meanings->arguments = place_of(format, "args");
		meanings->error = place_of(format, "ret");
	} else if (!strcmp(system, "syscalls")) {
		if (value_of(name, "sys_exit_"))
			meanings->error = place_of(format, "ret");
		else if (signal_argument(value_of(name, "sys_enter_")) >= 0)
			meanings->signal = place_of(format, "sig");
	} else if (!strcmp(system, "signal")) {
		meanings->signal = place_of(format, "sig");
	} else if (!strcmp(system, "block")) {
		meanings->error = place_of(format, "error");
	}
	if (meanings->syscall.size || meanings->error.size || meanings->signal.size)
		meanings->machine = machine;
}

static bool load(const struct sample *sample, struct number_place place, s64 *value)
{
	if (!place.size || (u64)place.offset + place.size > sample->raw_size)
		return false;
	if (place.size == sizeof(u32))
		*value = (int)load_u32(sample->raw + place.offset);
	else
		*value = load_u64(sample->raw + place.offset);
	return true;
}

static bool is_32_bit_entry(const struct ksym *symbol)
{
	static const char *const entries[] = {
		"entry_SYSENTER_compat", "entry_SYSCALL_compat", "entry_INT80_compat",
		"asm_int80_emulation", "do_int80_", "do_fast_syscall_32", "el0t_32_sync",
	};

	return symbol && key_among(symbol->name, entries, ARRAY_SIZE(entries));
}

bool is_in_32_bit_call(const struct sample *sample)
{
	struct chain chain = { .sample = sample };
	u64 outermost[ENTRY_FRAMES] = {};

	while (chain_next_entry(&chain) && chain.cpumode == PERF_RECORD_MISC_KERNEL)
		outermost[chain.count % ENTRY_FRAMES] = chain.address;
	for (size_t i = 0; i < ENTRY_FRAMES; i++)
		if (outermost[i] && is_32_bit_entry(sample_ksym(sample, outermost[i])))
			return true;
	return false;
}

static struct names names_of(const struct meanings *meanings, const struct sample *sample)
{
	struct number_place signal = meanings->signal;
	struct machine *machine = meanings->machine;
	struct names names = {};
	s64 value;

	if (load(sample, meanings->syscall, &value)) {
		int index;

		/* rt_sigreturn leaves as number -1, and its result is only a restored register. */
		if (value < 0)
			return names;
		if (!is_in_32_bit_call(sample))
			names.syscall = syscall_name(machine, value);
		index = meanings->arguments.size ? signal_argument(names.syscall) : -1;
		if (index >= 0) {
			signal = meanings->arguments;
			signal.offset += index * signal.size;
		}
	}
	if (load(sample, meanings->error, &value) && value < 0)
		names.error = errno_name(machine, value);
	/* An argument is recorded as a whole register, of which the kernel takes an int. */
	if (load(sample, signal, &value))
		names.signal = signal_name(machine, (int)value);
	return names;
}

static void add_name(struct buf *out, const char *key, const char *name)
{
	if (!name)
		return;
	buf_str(out, key);
	buf_str(out, name);
}

void meanings_text(struct buf *out, const struct meanings *meanings, const struct sample *sample)
{
	struct names names;

	if (!meanings->machine)
		return;
	names = names_of(meanings, sample);
	add_name(out, " syscall=", names.syscall);
	add_name(out, " error=", names.error);
	add_name(out, " signal=", names.signal);
}

void meanings_json(struct json *json, const struct meanings *meanings, const struct sample *sample)
{
	struct names names;

	if (!meanings->machine)
		return;
	names = names_of(meanings, sample);
	if (!names.syscall && !names.error && !names.signal)
		return;
	json_object(json, "names");
	if (names.syscall)
		json_string(json, "syscall", names.syscall);
	if (names.error)
		json_string(json, "error", names.error);
	if (names.signal)
		json_string(json, "signal", names.signal);
	json_end_object(json);
}
