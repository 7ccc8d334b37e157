// SPDX-License-Identifier: GPL-2.0
/*
 * The command files in the PMU's folder: detached, create, error_log and features.
 * They are binary attributes because only those see their file and offset,
 * which text longer than a page needs.
 */
#include <linux/sysfs.h>

#include "core/registry.h"
#include "defined/producer.h"
#include "fs/commands.h"
#include "fs/instance.h"
#include "fs/transfer.h"
#include "lib/access.h"
#include "lib/error.h"

static ssize_t detached_read(struct file *file, struct kobject *kobj,
			     BIN_ATTR_CONST struct bin_attribute *attr,
			     char *buf, loff_t pos, size_t count)
{
	return persistent_transfer_read(file, buf, pos, count, persistent_detached_render, NULL);
}

static ssize_t detached_write(struct file *file, struct kobject *kobj,
			      BIN_ATTR_CONST struct bin_attribute *attr,
			      char *buf, loff_t pos, size_t count)
{
	struct persistent_refusal why = {};

	return persistent_transfer_write(file, buf, pos, count, persistent_detach_words, NULL,
					 &why);
}

static ssize_t create_write(struct file *file, struct kobject *kobj,
			    BIN_ATTR_CONST struct bin_attribute *attr,
			    char *buf, loff_t pos, size_t count)
{
	struct persistent_refusal why = {};

	return persistent_transfer_write(file, buf, pos, count, persistent_create, NULL, &why);
}

static ssize_t error_log_read(struct file *file, struct kobject *kobj,
			      BIN_ATTR_CONST struct bin_attribute *attr,
			      char *buf, loff_t pos, size_t count)
{
	return persistent_transfer_read(file, buf, pos, count, persistent_error_render, NULL);
}

static ssize_t error_log_write(struct file *file, struct kobject *kobj,
			       BIN_ATTR_CONST struct bin_attribute *attr,
			       char *buf, loff_t pos, size_t count)
{
	struct persistent_refusal why = {};
	int err = persistent_may_change(file, &why);

	if (err)
		return err;
	persistent_error_clear();
	return count;
}

/* What the first release could not do. A word, once here, stays. */
static ssize_t features_read(struct file *file, struct kobject *kobj,
			     BIN_ATTR_CONST struct bin_attribute *attr,
			     char *buf, loff_t pos, size_t count)
{
	static const char text[] = "filter\ncgroup\npid\npmu\nprobes\nchange\nmark\n"
				   "slow\nsnapshots\nlocate\npauses\nsample-cgroups\nmodules\n"
				   "survive\n";

	return memory_read_from_buffer(buf, count, &pos, text, strlen(text));
}

static BIN_ATTR_RO(features, 0);
static BIN_ATTR_RW(detached, 0);
static BIN_ATTR_WO(create, 0);
static BIN_ATTR_ADMIN_RW(error_log, 0);

static BIN_ATTR_CONST struct bin_attribute *command_attrs[] = {
	&bin_attr_features,
	&bin_attr_detached,
	&bin_attr_error_log,
	&bin_attr_create,	/* last: see init_files() */
	NULL
};

static const struct attribute_group command_group = {
	.bin_attrs = command_attrs,
};

int persistent_commands_init(struct kobject *pmu)
{
	int err = persistent_instances_create(pmu);

	if (err)
		return err;
	err = sysfs_create_group(pmu, &command_group);
	if (err)
		persistent_instances_destroy();
	return err;
}

void persistent_commands_exit(struct kobject *pmu)
{
	sysfs_remove_group(pmu, &command_group);
	persistent_instances_destroy();
}
