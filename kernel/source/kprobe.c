// SPDX-License-Identifier: GPL-2.0
/*
 * "kprobe:FUNCTION(ARG,...)" and "kretprobe:": a kprobe event that is in tracefs
 * for as long as the source lives. From then on it is a tracepoint like any other.
 */
#include <linux/ctype.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "lib/work.h"
#include "source/kprobe.h"
#include "source/lookup.h"
#include "source/probe.h"
#include "source/tracepoint.h"

#define GROUP		"kprobes"
#define RETRY_DELAY	HZ
/* Estimates of what tracing allocates: for an event with its files, an argument and a call. */
#define EVENT_COST	SZ_16K
#define ARG_COST	512
#define CALL_COST	(128 + num_possible_cpus() * sizeof(void *))

/**
 * struct probe - a kprobe event of ours
 * @link: in @leftovers
 * @file: our hold on it, while it is a source
 * @pins_module: as a leftover, it holds a reference
 * @name: in GROUP
 */
struct probe {
	struct list_head link;
	struct trace_event_file *file;
	bool pins_module;
	char name[PERSISTENT_PROBE_EVENT_SIZE];
};

/**
 * struct request - a probe to be made
 * @lookup: for the source and a refusal
 * @word: the place, which is "[MODULE:]FUNCTION[+OFFSET]" or an address, and the arguments
 * @is_return: it is a kretprobe
 * @kprobe: the same place, in the form that register_kprobe() takes
 * @symbol: for @kprobe
 * @command: room for what tracefs is told
 */
struct request {
	const struct persistent_lookup *lookup;
	struct persistent_probe_word *word;
	bool is_return;
	struct kprobe kprobe;
	char symbol[PERSISTENT_SOURCE_NAME_SIZE];
	char command[MAX_DYNEVENT_CMD_LEN];
};

/* Guards @leftovers. Also older kernels parse a command with unguarded static data. */
static DEFINE_MUTEX(kprobes_lock);
/* The probes that could not be deleted yet, because somebody else uses them. */
static LIST_HEAD(leftovers);

static void retry_leftovers(struct work_struct *work);
static DECLARE_DELAYED_WORK(retry_work, retry_leftovers);

static bool try_delete(const struct probe *probe)
{
	char path[sizeof(GROUP "/") + sizeof(probe->name)];
	int err;

	lockdep_assert_held(&kprobes_lock);
	snprintf(path, sizeof(path), GROUP "/%s", probe->name);
	err = HAVE_KPROBE_EVENTS ? kprobe_event_delete(path) : 0;
	return !err || err == -ENOENT;
}

static void retry_leftovers(struct work_struct *work)
{
	struct probe *probe, *next;

	mutex_lock(&kprobes_lock);
	list_for_each_entry_safe(probe, next, &leftovers, link) {
		if (!try_delete(probe))
			continue;
		list_del(&probe->link);
		/* Unloading waits for this work. */
		if (probe->pins_module)
			module_put(THIS_MODULE);
		kfree(probe);
	}
	if (!list_empty(&leftovers))
		queue_delayed_work(persistent_wq, &retry_work, RETRY_DELAY);
	mutex_unlock(&kprobes_lock);
}

/* Nothing tells us when the other user has gone, so keep trying, and stay loaded for that. */
static void delete_probe(struct probe *probe)
{
	mutex_lock(&kprobes_lock);
	if (try_delete(probe)) {
		kfree(probe);
	} else {
		probe->pins_module = try_module_get(THIS_MODULE);
		list_add_tail(&probe->link, &leftovers);
		queue_delayed_work(persistent_wq, &retry_work, RETRY_DELAY);
	}
	mutex_unlock(&kprobes_lock);
}

/* Only a create that failed while the module was being unloaded can have left one. */
void persistent_kprobe_exit(void)
{
	struct probe *probe, *next;

	cancel_delayed_work_sync(&retry_work);
	mutex_lock(&kprobes_lock);
	list_for_each_entry_safe(probe, next, &leftovers, link) {
		if (!try_delete(probe))
			pr_warn("%s:%s is in use, and stays in tracefs\n", GROUP, probe->name);
		kfree(probe);
	}
	mutex_unlock(&kprobes_lock);
}

/* Under a name that is taken, tracefs would add our probe to that event. */
static void choose_name(struct probe *probe, const char *label)
{
	for (;;) {
		struct trace_event_file *file;

		persistent_probe_name_event(probe->name, label);
		file = trace_get_event_file(NULL, GROUP, probe->name);
		if (IS_ERR(file))
			return;
		trace_put_event_file(file);
	}
}

/*
 * How many calls of a function may be under way before a kretprobe misses a
 * return. The default of 10 is soon reached by one that sleeps.
 */
static unsigned int max_calls(void)
{
	return clamp(4 * num_possible_cpus(), 512U, 4096U);
}

/* Make an event at @place, with the first @nr_args arguments. */
static struct probe *create_probe(struct request *req, const char *place, unsigned int nr_args)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	struct dynevent_cmd cmd;
	unsigned int i;
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);
	choose_name(probe, req->word->place);

	/* kretprobe_event_gen_cmd_start() has no way to give the number of calls. */
	kprobe_event_cmd_init(&cmd, req->command, sizeof(req->command));
	if (req->is_return)
		err = seq_buf_printf(&cmd.seq, "r%u:" GROUP "/%s %s", max_calls(), probe->name,
				     place) ? -E2BIG : 0;
	else
		err = kprobe_event_gen_cmd_start(&cmd, probe->name, place);
	for (i = 0; i < nr_args && !err; i++)
		err = kprobe_event_add_field(&cmd, req->word->args[i]);
	if (!err) {
		mutex_lock(&kprobes_lock);
		err = kprobe_event_gen_cmd_end(&cmd);
		mutex_unlock(&kprobes_lock);
	}
	if (!err)
		return probe;
	kfree(probe);
	return ERR_PTR(err);
}

/* tracefs gives EINVAL for nearly all faults, so the cause has to be found by trial. */
static int try_event(struct request *req, const char *place, unsigned int nr_args)
{
	struct probe *probe = create_probe(req, place, nr_args);

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	delete_probe(probe);
	return 0;
}

/* Ask kprobes itself about the place, with one that is never armed. Finds its address. */
static int check_place(struct request *req, void **address)
{
	const struct persistent_lookup *lookup = req->lookup;
	struct kprobe trial = req->kprobe;
	int err = register_kprobe(&trial);

	switch (err) {
	case 0:
		*address = trial.addr;
		unregister_kprobe(&trial);
		return 0;
	case -ENOMEM:
		return persistent_lookup_nomem(lookup);
	case -ENOENT:
		return persistent_lookup_refuse(lookup, err,
						"no such function in the kernel or a loaded module; it may have been inlined");
	case -EILSEQ:
		return persistent_lookup_refuse(lookup, -EINVAL,
						"no instruction that can be probed starts at that offset");
	default:
		return persistent_lookup_refuse(lookup, -EINVAL,
						"the kernel allows no probe there: it is not code, or is code that probes depend on");
	}
}

static int refuse_place(struct request *req, int err)
{
	const struct persistent_lookup *lookup = req->lookup;
	char number[2 + 2 * sizeof(long) + 1];
	void *address = NULL;
	int other = check_place(req, &address);

	if (other)
		return other;
	snprintf(number, sizeof(number), "0x%lx", (unsigned long)address);
	if (err == -EADDRNOTAVAIL || (req->kprobe.symbol_name && !try_event(req, number, 0)))
		return persistent_lookup_refuse(lookup, -EINVAL,
						"several functions have that name; give MODULE:FUNCTION, or an address from /proc/kallsyms");
	if (err != -EINVAL)
		return persistent_lookup_refuse(lookup, -EINVAL, "tracefs refuses the probe (%pe)",
						ERR_PTR(err));
	if (req->is_return && !req->kprobe.symbol_name)
		return persistent_lookup_refuse(lookup, -EINVAL,
						"a kretprobe needs the start of a function that tracing may probe");
	return persistent_lookup_refuse(lookup, -EINVAL,
					"the kernel allows no probe there: the function is kept from tracing (notrace)");
}

/* The probe can be made with no argument, and not with all. */
static int refuse_args(struct request *req)
{
	const struct persistent_probe_word *word = req->word;
	const char *cause = "tracefs refuses it, and says why in its own error_log";
	unsigned int good = 0, bad = word->nr_args;

	while (bad - good > 1) {
		unsigned int middle = (good + bad) / 2;
		int err = try_event(req, word->place, middle);

		if (err == -ENOMEM)
			return persistent_lookup_nomem(req->lookup);
		if (err)
			bad = middle;
		else
			good = middle;
	}
	if (!req->is_return && strstr(word->args[good], "$retval"))
		cause = "only a kretprobe has $retval";
	else if (req->kprobe.offset && strstr(word->args[good], "$arg"))
		cause = "$argN is known only at the start of a function";
	return persistent_probe_refuse_arg(req->lookup, word, good, cause);
}

static int refuse_probe(struct request *req, int err)
{
	if (err != -ENOMEM && req->word->nr_args) {
		err = try_event(req, req->word->place, 0);
		if (!err)
			return refuse_args(req);
	}
	return err == -ENOMEM ? persistent_lookup_nomem(req->lookup) : refuse_place(req, err);
}

/* Strictly, since tracefs gives a meaning to much else: "%return", or a path. */
static bool parse_place(struct request *req)
{
	char *offset = req->symbol;
	const char *at;
	u64 address;

	strscpy(req->symbol, req->word->place, sizeof(req->symbol));
	req->kprobe.flags = KPROBE_FLAG_DISABLED;
	if (str_has_prefix(req->symbol, "0x")) {
		if (kstrtou64(req->symbol, 16, &address))
			return false;
		req->kprobe.addr = (kprobe_opcode_t *)(unsigned long)address;
		return address;
	}

	req->kprobe.symbol_name = strsep(&offset, "+");
	for (at = req->symbol; *at; at++)
		if (!isascii(*at) || !(isalnum(*at) || strchr("_.:", *at)))
			return false;
	if (!*req->symbol || (isdigit(*req->symbol) && !strchr(req->symbol, ':')))
		return false;
	return !offset || (isdigit(*offset) && !kstrtouint(offset, 0, &req->kprobe.offset));
}

static void release(struct persistent_source *source)
{
	struct probe *probe = source->private;

	trace_put_event_file(probe->file);
	delete_probe(probe);
}

static const struct persistent_source_ops kprobe_ops = {
	.release = release,
};

/* tracefs goes on if it has no memory for an event's files, or for its fields. */
static struct trace_event_file *hold_if_whole(const struct probe *probe, const struct request *req)
{
	struct trace_event_file *file = trace_get_event_file(NULL, GROUP, probe->name);
	const struct list_head *field;
	unsigned int nr = 0;

	if (IS_ERR(file))
		return NULL;
	list_for_each(field, trace_get_fields(file->event_call))
		nr++;
	/* Before the arguments come the probe's address and, for a return, the caller's. */
	if (nr >= req->word->nr_args + 1 + req->is_return && !trace_event_lacks_files(file))
		return file;
	trace_put_event_file(file);
	return NULL;
}

static int make_source(struct request *req)
{
	const struct persistent_lookup *lookup = req->lookup;
	struct persistent_source *source = lookup->source;
	struct probe *probe;
	void *address;
	int err;

	err = persistent_lookup_check_name(lookup);
	if (err)
		return err;
	if (!parse_place(req))
		return persistent_lookup_refuse(lookup, -EINVAL,
						"a probe in the kernel is at [MODULE:]FUNCTION[+OFFSET] or 0xADDRESS");
	if (req->is_return && req->kprobe.offset)
		return persistent_lookup_refuse(lookup, -EINVAL, "a kretprobe takes no offset");
	/* tracefs takes any function of a module that is not loaded, and waits for it. */
	err = strchr(req->symbol, ':') ? check_place(req, &address) : 0;
	if (err)
		return err;

	probe = create_probe(req, req->word->place, req->word->nr_args);
	/* tracefs gives EINVAL for some failed allocations too. Those pass, or fail ours next. */
	if (probe == ERR_PTR(-EINVAL))
		probe = create_probe(req, req->word->place, req->word->nr_args);
	if (IS_ERR(probe))
		return refuse_probe(req, PTR_ERR(probe));
	probe->file = hold_if_whole(probe, req);
	if (!probe->file) {
		delete_probe(probe);
		return persistent_lookup_refuse(lookup, -ENOMEM,
						"tracefs had no memory for the probe's files, or the probe was deleted at once");
	}

	source->ops = &kprobe_ops;
	source->private = probe;
	source->cost += EVENT_COST + req->word->nr_args * ARG_COST +
			(req->is_return ? max_calls() * CALL_COST : 0);
	persistent_tracepoint_describe(source, probe->file);
	return 0;
}

int persistent_kprobe_resolve(const struct persistent_lookup *lookup, bool is_return)
{
	struct request *req;
	int err;

	if (!HAVE_KPROBE_EVENTS)
		return persistent_lookup_refuse(lookup, -EOPNOTSUPP,
						"this kernel was built without CONFIG_KPROBE_EVENTS");
	if (security_locked_down(LOCKDOWN_KPROBES))
		return persistent_lookup_refuse(lookup, -EPERM,
						"the kernel's lockdown forbids kprobes");

	req = kzalloc(sizeof(*req), GFP_KERNEL);
	if (!req)
		return persistent_lookup_nomem(lookup);
	req->lookup = lookup;
	req->is_return = is_return;
	req->word = persistent_probe_split(lookup);
	err = PTR_ERR_OR_ZERO(req->word);
	if (!err) {
		err = make_source(req);
		kfree(req->word);
	}
	kfree(req);
	return err;
}
