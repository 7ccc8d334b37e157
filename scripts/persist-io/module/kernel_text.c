// SPDX-License-Identifier: GPL-2.0
/* Where the running kernel has its modules and BPF programs, and since when. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "module/kernel_text.h"

/* The kernel's BPF_MAX_SUBPROGS, and a hidden one for exceptions. */
#define MAX_FUNCTIONS 257

static void add_range(struct buf *texts, struct text *text, u64 start, u64 size)
{
	text->start = start;
	text->end = start + size;
	if (start && size)
		buf_add(texts, text, sizeof(*text));
}

/* @line is one of /proc/modules. */
static void add_module(struct buf *texts, const char *line, const struct recording *event)
{
	struct persistent_module known = { .size = sizeof(known) };
	struct text text = { .since = PERSISTENT_UNKNOWN };
	char state[16], folder[sizeof("/sys/module/") + sizeof(text.module)];
	struct stat status;
	u64 start, size;

	if (sscanf(line, "%63s %llu %*s %*s %15s %llx", text.module, &size, state, &start) != 4 || !start)
		return;
	snprintf(folder, sizeof(folder), "/sys/module/%s", text.module);
	if (stat(folder, &status))
		return;
	text.serial = status.st_ino;

	/* The module that is loaded may be older than these tools. */
	memcpy(known.name, text.module, sizeof(known.name));
	if (!ioctl(event->fd, PERSISTENT_IOC_MODULE, &known))
		text.since = known.since;

	if (known.text) {
		add_range(texts, &text, known.text, known.text_size);
		add_range(texts, &text, known.init, known.init_size);
	} else if (!strcmp(state, "Live")) {
		/* In another state, it may have just come, or have been forgotten. */
		text.is_roomy = true;
		add_range(texts, &text, start, size);
	}
}

static void add_modules(struct buf *texts, const struct recording *event)
{
	char *all = read_file(AT_FDCWD, "/proc/modules", NULL), *rest = all;
	const char *line;

	while ((line = next_line(&rest)))
		add_module(texts, line, event);
	free(all);
}

/* The kernel refuses an attribute with anything in the part that the command does not use. */
static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static void add_program(struct buf *texts, u32 id)
{
	u64 starts[MAX_FUNCTIONS] = {};
	u32 sizes[MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = {
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)sizes,
		.nr_jited_func_lens = MAX_FUNCTIONS,
	};
	struct text text = { .module = "bpf", .serial = id };
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	fd = bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	if (fd < 0)
		return;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (!bpf(BPF_OBJ_GET_INFO_BY_FD, &attr)) {
		text.since = info.load_time;
		for (u32 i = 0; i < info.nr_jited_ksyms && i < MAX_FUNCTIONS; i++)
			add_range(texts, &text, starts[i], sizes[i]);
	}
	close(fd);
}

static void add_programs(struct buf *texts)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	for (; !bpf(BPF_PROG_GET_NEXT_ID, &attr); attr.start_id = attr.next_id)
		add_program(texts, attr.next_id);
}

static int compare_starts(const void *left, const void *right)
{
	const struct text *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

void kernel_text_list(struct buf *texts, const struct recording *event)
{
	struct text *each;
	size_t count;

	add_modules(texts, event);
	add_programs(texts);
	each = (struct text *)texts->data;
	count = texts->length / sizeof(*each);
	if (count)
		qsort(each, count, sizeof(*each), compare_starts);

	/* The size in /proc/modules counts data, which may lie elsewhere. */
	for (size_t i = 1; i < count; i++)
		if (each[i - 1].end > each[i].start)
			each[i - 1].end = each[i].start;
}
