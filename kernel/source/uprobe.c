// SPDX-License-Identifier: GPL-2.0
/*
 * "uprobe:PATH:[SYMBOL@]0xOFFSET(ARG,...)" and "uretprobe:". Neither tracefs nor
 * perf knows of these: we take the hits from uprobes, and make their records.
 */
#include <linux/ctype.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/seq_buf.h>
#include <linux/slab.h>
#include <linux/uprobes.h>

#include "source/fetch.h"
#include "source/format.h"
#include "source/lookup.h"
#include "source/probe.h"
#include "source/uprobe.h"

/* It is put together on the stack: fetching may sleep, and allocating may fail. */
#define MAX_RECORD	1020
#define MAX_ARG_NAME	32
#define MAX_ADDRESSES	2
#define PRINT_SIZE	(128 + PERSISTENT_PROBE_MAX_ARGS * (2 * MAX_ARG_NAME + 32))
/* An estimate of the kernel's own. Each process also gets a copy of a page, at its expense. */
#define UPROBE_COST	512

static_assert(IS_ALIGNED(MAX_RECORD + sizeof(u32), sizeof(u64)));
static_assert(sizeof(struct trace_entry) + MAX_ADDRESSES * sizeof(long) +
	      PERSISTENT_PROBE_MAX_ARGS * (sizeof(u32) + TASK_COMM_LEN) <= MAX_RECORD);

struct argument {
	struct persistent_fetch fetch;
	char name[MAX_ARG_NAME + 1];
};

/**
 * struct probe - a place in a file, and what to record there
 * @consumer: what uprobes calls
 * @uprobe: its handle, while attached
 * @hook: takes the hits, while attached
 * @may_leave: the breakpoint may be kept out of a process that the hook does not want
 * @is_return: it is a uretprobe
 * @path: the file, which is held
 * @inode: the one whose pages are mapped, which under overlayfs is another
 * @offset: in the file
 * @format: of its records
 * @fields: the addresses of the hit, then the arguments
 * @nr_addresses: how many of the first there are
 * @fixed_size: of a record up to its strings
 * @nr_strings: among the arguments
 * @nr_args: how many there are
 * @args: the arguments
 */
struct probe {
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	struct persistent_hook *hook;
	bool may_leave;
	bool is_return;
	struct path path;
	struct inode *inode;
	u64 offset;
	struct persistent_own_format format;
	struct persistent_field fields[MAX_ADDRESSES + PERSISTENT_PROBE_MAX_ARGS];
	unsigned int nr_addresses;
	unsigned int fixed_size;
	unsigned int nr_strings;
	unsigned int nr_args;
	struct argument args[];
};

static void record_hit(const struct probe *probe, struct pt_regs *regs,
		       const unsigned long *addresses)
{
	const struct persistent_field *field = probe->fields + probe->nr_addresses;
	unsigned int size = probe->fixed_size, strings = probe->nr_strings, i;
	char record[MAX_RECORD] __aligned(sizeof(u64));

	if (!probe->hook->listens(probe->hook))
		return;
	memcpy(record + sizeof(struct trace_entry), addresses, probe->nr_addresses * sizeof(long));
	for (i = 0; i < probe->nr_args; i++, field++) {
		const struct persistent_fetch *fetch = &probe->args[i].fetch;
		unsigned int length;

		if (fetch->size) {
			persistent_fetch_number(fetch, regs, record + field->offset);
			continue;
		}
		/* An equal share, so that a long string leaves room for those after it. */
		length = persistent_fetch_string(fetch, regs, record + size,
						 (MAX_RECORD - size) / strings--);
		put_unaligned(persistent_data_loc(size, length), (u32 *)(record + field->offset));
		size += length;
	}
	size = persistent_format_seal(probe->format.event.type, record, size);

	preempt_disable();
	probe->hook->hit(probe->hook, regs, record, size);
	preempt_enable();
}

/*
 * Can the current process do without the breakpoint? Not if another shares its
 * memory, as after vfork(), because that one may be wanted.
 */
static bool is_needless(const struct probe *probe)
{
	return READ_ONCE(probe->may_leave) && !probe->hook->wants(probe->hook) &&
	       atomic_read(&current->mm->mm_users) <= get_nr_threads(current);
}

static int on_entry(UPROBE_HANDLER_ARGS(struct uprobe_consumer *consumer, struct pt_regs *regs))
{
	const struct probe *probe = container_of(consumer, struct probe, consumer);
	unsigned long addresses[MAX_ADDRESSES] = { instruction_pointer(regs) };

	if (!probe->hook->wants(probe->hook))
		return is_needless(probe) ? UPROBE_HANDLER_REMOVE : 0;
	if (!probe->is_return)
		record_hit(probe, regs, addresses);
	return 0;
}

static int on_return(UPROBE_HANDLER_ARGS(struct uprobe_consumer *consumer, unsigned long function,
					 struct pt_regs *regs))
{
	const struct probe *probe = container_of(consumer, struct probe, consumer);
	unsigned long addresses[MAX_ADDRESSES] = { function, instruction_pointer(regs) };

	if (probe->hook->wants(probe->hook))
		record_hit(probe, regs, addresses);
	return 0;
}

/* The hook can speak only for the current process. Any other is asked at its first hit. */
static bool belongs_in(UPROBE_FILTER_ARGS(struct uprobe_consumer *consumer, struct mm_struct *mm))
{
	const struct probe *probe = container_of(consumer, struct probe, consumer);

	return mm != current->mm || !is_needless(probe);
}

static int refuse_attach(const struct persistent_source *source, int err,
			 struct persistent_refusal *why)
{
	if (err == -ENOMEM)
		return persistent_refuse_nomem(why, source->word);
	if (err == -EIO)
		return persistent_refuse(why, -EOPNOTSUPP, source->word,
					 "the file cannot be read, or its file system has no uprobes");
	return persistent_refuse(why, -EINVAL, source->word,
				 "the kernel cannot probe the instruction at that offset (%pe)",
				 ERR_PTR(err));
}

static int attach(struct persistent_source *source, struct persistent_hook *hook,
		  struct persistent_refusal *why)
{
	struct probe *probe = source->private;

	probe->hook = hook;
	probe->may_leave = false;
	probe->consumer = (struct uprobe_consumer) {
		.handler = on_entry,
		.ret_handler = probe->is_return ? on_return : NULL,
		.filter = belongs_in,
	};
	probe->uprobe = uprobe_attach(probe->inode, probe->offset, &probe->consumer);
	if (IS_ERR(probe->uprobe))
		return refuse_attach(source, PTR_ERR(probe->uprobe), why);
	WRITE_ONCE(probe->may_leave, true);
	return 0;
}

static void detach(struct persistent_source *source)
{
	struct probe *probe = source->private;

	uprobe_detach(probe->uprobe, probe->inode, probe->offset, &probe->consumer);
}

static void release(struct persistent_source *source)
{
	struct probe *probe = source->private;

	persistent_format_destroy(&probe->format);
	if (probe->inode)
		path_put(&probe->path);
	kfree(probe);
}

static const struct persistent_source_ops uprobe_ops = {
	.attach = attach,
	.detach = detach,
	.release = release,
};

/* Take "PATH:" off *@rest. Without quotes, the path ends at the last colon. */
static const char *take_path(char **rest)
{
	char *path = *rest, *end;

	if (*path == '"') {
		end = strchr(++path, '"');
		if (!end || end[1] != ':')
			return NULL;
		*rest = end + 2;
	} else {
		end = strrchr(path, ':');
		if (!end || strchr(path, '"'))
			return NULL;
		*rest = end + 1;
	}
	*end = '\0';
	return path;
}

/* Cut "PATH:[SYMBOL@]0xOFFSET" up, and the offset off the name if there is a symbol. */
static int parse_place(const struct persistent_lookup *lookup, struct persistent_probe_word *word,
		       const char **path, const char **label)
{
	struct probe *probe = lookup->source->private;
	char *rest = word->place, *offset;

	*path = take_path(&rest);
	if (!*path || *rest == '@')
		return persistent_lookup_refuse(lookup, -EINVAL,
						"a probe in a program is at PATH:0xOFFSET or PATH:SYMBOL@0xOFFSET");
	if (**path != '/')
		return persistent_lookup_refuse(lookup, -EINVAL, "the path must start with '/'");

	*label = rest;
	/* A symbol with a version has an '@' of its own. */
	offset = strrchr(rest, '@');
	if (offset) {
		lookup->name[offset - word->text] = '\0';
		*offset++ = '\0';
	} else {
		offset = rest;
	}
	if (strncasecmp(offset, "0x", 2) || kstrtou64(offset, 16, &probe->offset))
		return persistent_lookup_refuse(lookup, -EINVAL,
						"the kernel needs the offset in the file, as 0xOFFSET; persist-ctl can look a symbol up");
	return persistent_lookup_check_name(lookup);
}

static int find_file(const struct persistent_lookup *lookup, const char *path)
{
	struct probe *probe = lookup->source->private;
	int err = kern_path(path, LOOKUP_FOLLOW, &probe->path);

	if (err == -ENOMEM)
		return persistent_lookup_nomem(lookup);
	if (err == -ENOENT || err == -ENOTDIR)
		return persistent_lookup_refuse(lookup, -ENOENT, "no such file");
	if (err)
		return persistent_lookup_refuse(lookup, -EINVAL, "cannot look the file up (%pe)",
						ERR_PTR(err));
	probe->inode = d_real_inode(probe->path.dentry);

	if (!S_ISREG(probe->inode->i_mode))
		return persistent_lookup_refuse(lookup, -EINVAL, "it is not a regular file");
	if (probe->inode->i_sb->s_iflags & SB_I_NOEXEC)
		return persistent_lookup_refuse(lookup, -EINVAL,
						"no program can run from that file system");
	if (probe->offset >= i_size_read(probe->inode))
		return persistent_lookup_refuse(lookup, -EINVAL,
						"the offset is beyond the file, which has %lld bytes",
						i_size_read(probe->inode));
	return 0;
}

static void add_address(struct probe *probe, const char *name)
{
	probe->fields[probe->nr_addresses++] = (struct persistent_field) {
		.name = name,
		.type = "unsigned long",
		.offset = probe->fixed_size,
		.size = sizeof(long),
	};
	probe->fixed_size += sizeof(long);
}

static const char *check_arg_name(const struct probe *probe, const char *name)
{
	const char *at;
	unsigned int i;

	for (at = name; isascii(*at) && (isalnum(*at) || *at == '_'); at++)
		;
	if (*at || at == name || isdigit(*name) || at - name > MAX_ARG_NAME)
		return "a name is up to 32 letters, digits and '_', and starts with no digit";
	if (str_has_prefix(name, "common_") || str_has_prefix(name, "__probe_"))
		return "names that start with common_ or __probe_ are reserved";
	for (i = 0; i < probe->nr_args; i++)
		if (!strcmp(name, probe->args[i].name))
			return "an earlier argument has that name";
	return NULL;
}

/* "[NAME=]FETCH[:TYPE]". Returns NULL, or what is wrong. */
static const char *add_arg(struct probe *probe, char *text)
{
	struct persistent_field *field = &probe->fields[probe->nr_addresses + probe->nr_args];
	struct argument *arg = &probe->args[probe->nr_args];
	char numbered[sizeof("arg4294967295")];
	const char *name, *fault;

	snprintf(numbered, sizeof(numbered), "arg%u", probe->nr_args + 1);
	name = strchr(text, '=') ? strsep(&text, "=") : numbered;
	fault = check_arg_name(probe, name) ?:
		persistent_fetch_parse(&arg->fetch, field, text, probe->is_return);
	if (fault)
		return fault;

	strscpy(arg->name, name, sizeof(arg->name));
	field->name = arg->name;
	field->offset = probe->fixed_size;
	probe->fixed_size += field->size;
	probe->nr_strings += !arg->fetch.size;
	probe->nr_args++;
	return NULL;
}

static int add_fields(const struct persistent_lookup *lookup, struct persistent_probe_word *word)
{
	struct probe *probe = lookup->source->private;
	unsigned int i;

	probe->fixed_size = sizeof(struct trace_entry);
	add_address(probe, probe->is_return ? "__probe_func" : "__probe_ip");
	if (probe->is_return)
		add_address(probe, "__probe_ret_ip");
	for (i = 0; i < word->nr_args; i++) {
		const char *fault = add_arg(probe, word->args[i]);

		if (fault)
			return persistent_probe_refuse_arg(lookup, word, i, fault);
	}
	return 0;
}

/* The "print fmt" of its format, which perf goes by. */
static void write_print(const struct probe *probe, struct seq_buf *out)
{
	const struct argument *arg, *end = probe->args + probe->nr_args;
	unsigned int i;

	seq_buf_printf(out, "\"(%s)", probe->is_return ? "%lx <- %lx" : "%lx");
	for (arg = probe->args; arg < end; arg++)
		seq_buf_printf(out, " %s=%s", arg->name, arg->fetch.print);
	seq_buf_printf(out, "\"");
	for (i = 0; i < probe->nr_addresses; i++)
		seq_buf_printf(out, ", REC->%s", probe->fields[i].name);
	for (arg = probe->args; arg < end; arg++)
		seq_buf_printf(out, arg->fetch.size ? ", REC->%s" : ", __get_str(%s)", arg->name);
}

static int make_format(const struct persistent_lookup *lookup, const char *label)
{
	struct probe *probe = lookup->source->private;
	char *print = kzalloc(PRINT_SIZE, GFP_KERNEL);
	char event[PERSISTENT_PROBE_EVENT_SIZE];
	struct seq_buf out;
	int err;

	if (!print)
		return persistent_lookup_nomem(lookup);
	seq_buf_init(&out, print, PRINT_SIZE);
	write_print(probe, &out);
	persistent_probe_name_event(event, label);
	err = persistent_format_init(&probe->format, "uprobes", event, probe->fields,
				     probe->nr_addresses + probe->nr_args, print);
	kfree(print);
	if (err == -ENOSPC)
		return persistent_lookup_refuse(lookup, err,
						"the kernel has no id left for another trace event");
	if (err)
		return persistent_lookup_nomem(lookup);
	persistent_format_describe(&probe->format, lookup->source);
	lookup->source->cost += kmalloc_size_roundup(strlen(probe->format.text) + 1);
	return 0;
}

static int make_source(const struct persistent_lookup *lookup, struct persistent_probe_word *word,
		       bool is_return)
{
	struct persistent_source *source = lookup->source;
	const char *path = NULL, *label = NULL;
	struct probe *probe;
	size_t size = struct_size(probe, args, word->nr_args);

	probe = kzalloc(size, GFP_KERNEL);
	if (!probe)
		return persistent_lookup_nomem(lookup);
	probe->is_return = is_return;
	source->ops = &uprobe_ops;
	source->private = probe;
	source->in_user_space = true;
	source->cost += kmalloc_size_roundup(size) + UPROBE_COST;

	return parse_place(lookup, word, &path, &label) ?: find_file(lookup, path) ?:
	       add_fields(lookup, word) ?: make_format(lookup, label);
}

int persistent_uprobe_resolve(const struct persistent_lookup *lookup, bool is_return)
{
	struct persistent_probe_word *word;
	int err;

	if (!HAVE_UPROBES)
		return persistent_lookup_refuse(lookup, -EOPNOTSUPP,
						"this kernel was built without CONFIG_UPROBES");
	/* As for uprobe_events, which has no reason of its own. */
	if (security_locked_down(LOCKDOWN_TRACEFS))
		return persistent_lookup_refuse(lookup, -EPERM,
						"the kernel's lockdown forbids uprobes");

	word = persistent_probe_split(lookup);
	if (IS_ERR(word))
		return PTR_ERR(word);
	err = make_source(lookup, word, is_return);
	kfree(word);
	return err;
}
