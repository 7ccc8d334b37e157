// SPDX-License-Identifier: GPL-2.0
/*
 * The files of a PMU's folder. They are the only account of its terms and
 * aliases, and reading them as files keeps the PMU from going meanwhile.
 */
#include <linux/completion.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/slab.h>

#include "lib/kfile.h"
#include "lib/work.h"
#include "source/sysfs.h"

struct reading {
	struct work_struct work;
	struct completion done;
	const char *path;
	char *text;
	ssize_t result;
};

static ssize_t read_path(const char *path, char *text)
{
	struct file *file = persistent_kfile_open("sysfs", "%s", path);
	ssize_t result = -ENOENT;
	loff_t pos = 0;

	if (IS_ERR(file))
		return PTR_ERR(file);
	if (S_ISREG(file_inode(file)->i_mode))
		result = kernel_read(file, text, PAGE_SIZE - 1, &pos);
	fput(file);
	return result;
}

static void read_work(struct work_struct *work)
{
	struct reading *reading = container_of(work, struct reading, work);

	reading->result = read_path(reading->path, reading->text);
	complete(&reading->done);
}

/*
 * The first line of the file @folder@name of @pmu, to kfree(); NULL if there is
 * no such file; or an ERR_PTR().
 *
 * A work does the reading, so that the caller's credentials and namespaces play
 * no part. Besides, the caller may be writing to one sysfs file, and lockdep
 * cannot tell that file's locks from another's.
 */
char *persistent_sysfs_read(const char *pmu, const char *folder, const char *name)
{
	struct reading reading = {
		.path = kasprintf(GFP_KERNEL, PERSISTENT_PMU_FOLDERS "/%s/%s%s", pmu, folder, name),
		.text = kzalloc(PAGE_SIZE, GFP_KERNEL),
		.result = -ENOMEM,
	};

	if (reading.path && reading.text) {
		init_completion(&reading.done);
		INIT_WORK_ONSTACK(&reading.work, read_work);
		queue_work(persistent_wq, &reading.work);
		wait_for_completion(&reading.done);
		destroy_work_on_stack(&reading.work);
	}
	kfree(reading.path);
	if (reading.result < 0) {
		kfree(reading.text);
		return reading.result == -ENOENT ? NULL : ERR_PTR(reading.result);
	}
	*strchrnul(reading.text, '\n') = '\0';
	return reading.text;
}
