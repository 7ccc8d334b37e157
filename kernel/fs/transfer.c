// SPDX-License-Identifier: GPL-2.0
/*
 * Text that takes more than one read() or write().
 *
 * sysfs moves a page at a time, stdio cuts long lines at its buffer's size,
 * and a shell's "read" takes a byte at a time. Yet a command must run whole,
 * and a list must not shift under its reader. sysfs has no per-file state and
 * does not report a close, so the text in transit is kept here, in short lists
 * that forget their oldest entry.
 */
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/workqueue.h>

#include "fs/transfer.h"
#include "lib/access.h"
#include "lib/error.h"
#include "lib/text.h"

#define MAX_TRANSFERS	32
/* sysfs and stdio cut at a multiple of this. */
#define PIECE_SIZE	1024
#define STALL_DELAY	(2 * HZ)

/**
 * struct transfer - one file's text in transit
 * @node: in @reads or @writes, newest first
 * @file: only compared. It may be closed and its address in use again, but a
 *	new file starts at offset 0, where no transfer is continued.
 * @render: for a read, what made @text
 * @arg: and from what; only compared
 * @writer: for a write, the task that sent the last piece; only compared
 * @text: NULL for a write that has outgrown PERSISTENT_TEXT_MAX or memory
 * @len: the length of the text so far
 * @end: for a write, the file offset of its next piece
 * @reported: the write has been logged as stalled
 */
struct transfer {
	struct list_head node;
	const struct file *file;
	persistent_render_t render;
	const void *arg;
	const struct task_struct *writer;
	char *text;
	size_t len;
	loff_t end;
	bool reported;
};

/* Guards both lists. A transfer that is being worked on is on neither. */
static DEFINE_MUTEX(transfer_lock);
static LIST_HEAD(reads);
static LIST_HEAD(writes);

static void free_transfer(struct transfer *t)
{
	if (t)
		kvfree(t->text);
	kfree(t);
}

static struct transfer *take(struct list_head *list, const struct file *file)
{
	struct transfer *t, *found = NULL;

	mutex_lock(&transfer_lock);
	list_for_each_entry(t, list, node) {
		if (t->file == file) {
			list_del(&t->node);
			found = t;
			break;
		}
	}
	mutex_unlock(&transfer_lock);
	return found;
}

static void keep(struct list_head *list, struct transfer *new)
{
	struct transfer *t, *next;
	unsigned int n = 1;

	mutex_lock(&transfer_lock);
	list_for_each_entry_safe(t, next, list, node) {
		if (++n > MAX_TRANSFERS) {
			list_del(&t->node);
			free_transfer(t);
		}
	}
	list_add(&new->node, list);
	mutex_unlock(&transfer_lock);
}

/* Read from the text as @render gave it when @file was at offset 0. */
ssize_t persistent_transfer_read(const struct file *file, char *buf, loff_t pos, size_t count,
				 persistent_render_t render, void *arg)
{
	struct transfer *t = take(&reads, file);

	if (!t || !pos || t->render != render || t->arg != arg) {
		free_transfer(t);
		t = kzalloc(sizeof(*t), GFP_KERNEL);
		if (t)
			t->text = render(arg);
		if (!t || !t->text) {
			kfree(t);
			return -ENOMEM;
		}
		t->file = file;
		t->render = render;
		t->arg = arg;
		t->len = strlen(t->text);
	}

	if (pos >= t->len) {
		free_transfer(t);
		return 0;
	}
	count = min_t(size_t, count, t->len - pos);
	memcpy(buf, t->text + pos, count);
	keep(&reads, t);
	return count;
}

static void report_stall(struct transfer *t)
{
	struct persistent_refusal why = {};

	if (t->reported)
		return;
	t->reported = true;
	persistent_refuse(&why, -EINVAL, NULL,
			  "not run: a command this long must end in a newline");
	persistent_error_log(&why, t->text);
}

/*
 * A long command with no newline may end where a cut could, and then waits here for
 * more. Its write() has returned success, so only the log can say that it never ran.
 */
static void report_stalls(struct work_struct *work)
{
	struct transfer *t;

	mutex_lock(&transfer_lock);
	list_for_each_entry(t, &writes, node)
		report_stall(t);
	mutex_unlock(&transfer_lock);
}

static DECLARE_DELAYED_WORK(stall_work, report_stalls);

/*
 * A failure is kept for the last piece. stdio would carry on after an earlier
 * one, and the rest of its line would then be taken for a new command.
 */
static void append(struct transfer *t, const char *buf, size_t count)
{
	char *text = NULL;

	if ((t->text || !t->len) && t->len + count <= PERSISTENT_TEXT_MAX)
		text = kvmalloc(t->len + count + 1, GFP_KERNEL);
	if (text) {
		if (t->len)
			memcpy(text, t->text, t->len);
		memcpy(text + t->len, buf, count);
		text[t->len + count] = '\0';
	}
	kvfree(t->text);
	t->text = text;
	t->len += count;
}

/* A short command needs no newline, so a cut can only be told by where it falls. */
static bool looks_cut(const struct transfer *t, const char *buf, size_t count)
{
	if (!count || buf[count - 1] == '\n')
		return false;
	/* dash's echo cuts between words. */
	return count % PIECE_SIZE == 0 || (t->len > PAGE_SIZE && buf[count - 1] == ' ');
}

static int check_text(const struct transfer *t, struct persistent_refusal *why)
{
	if (t->len > PERSISTENT_TEXT_MAX)
		return persistent_refuse(why, -E2BIG, NULL, "the command is longer than %d bytes",
					 PERSISTENT_TEXT_MAX);
	if (!t->text)
		return persistent_refuse_nomem(why, NULL);
	/* A C program may well write its string's terminator. */
	if (strlen(t->text) + 1 < t->len)
		return persistent_refuse(why, -EINVAL, NULL, "the command holds a NUL byte");
	return 0;
}

/*
 * Take a piece of a command, and @execute the command once it is whole. The
 * caller serializes the writes to @file. A refusal is logged and left in @why.
 */
ssize_t persistent_transfer_write(const struct file *file, const char *buf, loff_t pos,
				  size_t count, persistent_execute_t execute, void *arg,
				  struct persistent_refusal *why)
{
	struct transfer *t = take(&writes, file);
	int err;

	if (t && t->end != pos) {
		report_stall(t);
		free_transfer(t);
		t = NULL;
	}

	err = persistent_may_change(file, why);
	if (err)
		goto out;

	t = t ?: kzalloc(sizeof(*t), GFP_KERNEL);
	if (!t) {
		err = persistent_refuse_nomem(why, NULL);
		goto out;
	}
	append(t, buf, count);

	if (looks_cut(t, buf, count)) {
		t->file = file;
		t->writer = current;
		t->end = pos + count;
		keep(&writes, t);
		mod_delayed_work(system_wq, &stall_work, STALL_DELAY);
		return count;
	}
	err = check_text(t, why);
	/* A newline may come on its own, after the command that it ends has run. */
	if (!err && (!pos || *skip_spaces(t->text)))
		err = execute(t->text, arg, why);
out:
	if (err)
		persistent_error_log(why, t ? t->text : NULL);
	free_transfer(t);
	return err ?: count;
}

/* The writer has turned to something else, so what looked like a cut was the end. */
int persistent_transfer_flush(const struct file *file, loff_t pos, persistent_execute_t execute,
			      void *arg, struct persistent_refusal *why)
{
	struct transfer *t = take(&writes, file);
	bool mine;

	if (!t)
		return 0;
	/* Other processes that share the file may close it at any time. */
	mine = t->end == pos && t->writer == current;
	keep(&writes, t);
	if (!mine)
		return 0;
	return min_t(ssize_t, persistent_transfer_write(file, "\n", pos, 1, execute, arg, why), 0);
}

/* Call once no file is left that could start a transfer. */
void persistent_transfer_exit(void)
{
	struct transfer *t, *next;

	cancel_delayed_work_sync(&stall_work);
	list_splice_init(&writes, &reads);
	list_for_each_entry_safe(t, next, &reads, node)
		free_transfer(t);
}
