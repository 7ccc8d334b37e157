// SPDX-License-Identifier: GPL-2.0
/*
 * An event's sysfs files: instances/NAME/ and events/NAME.
 *
 * The callbacks take no reference. They need none, because removing the files
 * waits for them, and comes first when an event is destroyed.
 */
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "core/registry.h"
#include "defined/definition.h"
#include "fs/instance.h"
#include "fs/transfer.h"
#include "lib/access.h"
#include "lib/error.h"
#include "lib/text.h"
#include "read/query.h"
#include "snapshot/snapshots.h"

static struct kobject *pmu_kobj;
static struct kobject *instances_kobj;

static const char *const origin_names[] = {
	[PERSISTENT_ORIGIN_KERNEL]	= "kernel",
	[PERSISTENT_ORIGIN_BOOT]	= "boot",
	[PERSISTENT_ORIGIN_PROCESS]	= "process",
};

static struct persistent_files *to_files(struct kobject *kobj)
{
	return container_of(kobj, struct persistent_files, kobj);
}

static struct persistent_event *to_event(struct kobject *kobj)
{
	return to_files(kobj)->event;
}

/* A world-readable value. The arguments may use "event". */
#define VALUE_ATTR(_name, _fmt, ...)							\
static ssize_t _name##_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf) \
{											\
	const struct persistent_event *event = to_event(kobj);				\
											\
	return sysfs_emit(buf, _fmt "\n", __VA_ARGS__);					\
}											\
static struct kobj_attribute _name##_attr = __ATTR_RO(_name)

VALUE_ATTR(id, "%u", event->id);
VALUE_ATTR(refcount, "%u", READ_ONCE(event->refs));
VALUE_ATTR(detached, "%d", READ_ONCE(event->detached));
VALUE_ATTR(origin, "%s", origin_names[event->origin]);
VALUE_ATTR(mode, "%s", persistent_mode_names[event->mode]);
VALUE_ATTR(buffer_size, "%llu", READ_ONCE(event->buffer_size));
VALUE_ATTR(memory, "%llu", READ_ONCE(event->memory));
VALUE_ATTR(cpus, "%*pbl", cpumask_pr_args(&event->cpus));
VALUE_ATTR(lost_cpus, "%*pbl", cpumask_pr_args(&event->lost_cpus));
VALUE_ATTR(cgroup, "%s", event->cgroup ?: "");
VALUE_ATTR(created, "%llu", event->created);
VALUE_ATTR(creator_pid, "%d", pid_nr(event->creator.user.pid));
VALUE_ATTR(lost_tasks, "%lld", atomic64_read(&event->lost_tasks));
VALUE_ATTR(creator_uid, "%u", event->creator.user.uid);
VALUE_ATTR(creator_loginuid, "%u", event->creator.loginuid);
VALUE_ATTR(untracked_waits, "%lld", atomic64_read(&event->untracked_waits));
VALUE_ATTR(snapshot_of, "%s", event->parent ? event->parent->name : "");
VALUE_ATTR(snapshots_taken, "%lu", event->snapshots ? READ_ONCE(event->snapshots->taken) : 0);
VALUE_ATTR(snapshots_missed, "%lld",
	   event->snapshots ? atomic64_read(&event->snapshots->missed) : 0);

static ssize_t latest_snapshot_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	const struct persistent_event *event = to_event(kobj);
	unsigned int number = event->snapshots ? READ_ONCE(event->snapshots->number) : 0;

	if (!number)
		return sysfs_emit(buf, "\n");
	return sysfs_emit(buf, "%s%s%u\n", event->name, PERSISTENT_SNAPSHOT_INFIX, number);
}

static ssize_t pid_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	pid_t pid = to_event(kobj)->pid;

	return pid ? sysfs_emit(buf, "%d\n", pid) : sysfs_emit(buf, "\n");
}

static ssize_t creator_comm_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	const struct persistent_user *user = &to_event(kobj)->creator.user;
	char comm[PERSISTENT_COMM_SIZE];

	return sysfs_emit(buf, "%s\n", persistent_text_comm(comm, user->comm));
}

static ssize_t creator_parent_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	char comm[PERSISTENT_COMM_SIZE];

	return sysfs_emit(buf, "%s\n", persistent_text_comm(comm, to_event(kobj)->creator.parent));
}

static ssize_t creator_command_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return persistent_creator_show_command(&to_event(kobj)->creator, buf);
}

static ssize_t count_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu\n", persistent_event_count(to_event(kobj), NULL));
}

static ssize_t show_samples(const struct persistent_event *event, bool with_held, char *buf)
{
	unsigned int i;
	u64 total = 0;

	for (i = 0; i < event->nr_rings; i++) {
		struct persistent_ring_info info = { .flags = PERSISTENT_RING_STATS, .index = i };
		int err = persistent_query_ring(event, &info);

		if (err == -ENXIO)
			continue;
		if (err)
			return err;
		if (info.lost == PERSISTENT_UNKNOWN)
			return sysfs_emit(buf, "unknown\n");
		total += info.lost + (with_held ? info.records : 0);
	}
	return sysfs_emit(buf, "%llu\n", total);
}

static ssize_t written_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return show_samples(to_event(kobj), true, buf);
}

static ssize_t lost_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return show_samples(to_event(kobj), false, buf);
}

static ssize_t enable_read(struct file *file, struct kobject *kobj,
			   BIN_ATTR_CONST struct bin_attribute *attr,
			   char *buf, loff_t pos, size_t count)
{
	const char *text = persistent_event_is_enabled(to_event(kobj)) ? "1\n" : "0\n";

	return memory_read_from_buffer(buf, count, &pos, text, strlen(text));
}

/* The freeze as it is once a trigger that has fired has taken effect. */
static unsigned long get_freeze(struct persistent_event *event, bool *frozen,
				struct persistent_cause *cause)
{
	unsigned long count;

	mutex_lock(&event->lock);
	persistent_freeze_settle(event);
	*frozen = event->freeze.frozen;
	*cause = event->freeze.cause;
	count = event->freeze.count;
	mutex_unlock(&event->lock);
	return count;
}

/* Empty unless @_when. The arguments may use "event", "frozen", "count" and "cause". */
#define FREEZE_ATTR(_name, _when, _fmt, _value)						\
static ssize_t _name##_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf) \
{											\
	struct persistent_event *event = to_event(kobj);				\
	struct persistent_cause cause;							\
	bool frozen;									\
	unsigned long __maybe_unused count = get_freeze(event, &frozen, &cause);	\
											\
	return (_when) ? sysfs_emit(buf, _fmt "\n", _value) : sysfs_emit(buf, "\n");	\
}											\
static struct kobj_attribute _name##_attr = __ATTR_RO(_name)

FREEZE_ATTR(frozen, true, "%d", frozen);
FREEZE_ATTR(freezes, true, "%lu", count);
FREEZE_ATTR(frozen_time, count, "%llu", cause.time);
FREEZE_ATTR(frozen_cpu, count, "%u", cause.cpu);
FREEZE_ATTR(frozen_by, count, "%s", persistent_cause_name(event, cause.source));

/* Check a write of 1, or if @allow_zero of 0. Returns the value or an errno. */
static int get_switch(const struct file *file, struct kobject *kobj,
		      const struct bin_attribute *attr, const char *buf, bool allow_zero)
{
	struct persistent_refusal why = {};
	const char *value = skip_spaces(buf);
	int err = persistent_may_change(file, &why);

	if (!err && *value == '1' && to_event(kobj)->parent)
		err = persistent_event_check_rings(to_event(kobj),
						   allow_zero ? "be started" : "be cleared", &why);
	if (!err && (*value == '1' || (*value == '0' && allow_zero)) && !*skip_spaces(value + 1))
		return *value == '1';
	if (!err)
		err = persistent_refuse(&why, -EINVAL, value, "%s/%s takes %s", kobject_name(kobj),
					attr->attr.name, allow_zero ? "0 or 1" : "only 1");
	persistent_error_log(&why, buf);
	return err;
}

static ssize_t enable_write(struct file *file, struct kobject *kobj,
			    BIN_ATTR_CONST struct bin_attribute *attr,
			    char *buf, loff_t pos, size_t count)
{
	int value = get_switch(file, kobj, attr, buf, true);

	if (value < 0)
		return value;
	persistent_event_set_enabled(to_event(kobj), value);
	return count;
}

static ssize_t clear_write(struct file *file, struct kobject *kobj,
			   BIN_ATTR_CONST struct bin_attribute *attr,
			   char *buf, loff_t pos, size_t count)
{
	/* A bare "echo" clears, as it does in tracefs. */
	int value = get_switch(file, kobj, attr, *skip_spaces(buf) ? buf : "1", false);

	if (value < 0)
		return value;
	persistent_event_clear(to_event(kobj));
	return count;
}

static int execute_change(const char *text, void *event, struct persistent_refusal *why)
{
	return persistent_event_change(event, text, false, why);
}

static ssize_t change_write(struct file *file, struct kobject *kobj,
			    BIN_ATTR_CONST struct bin_attribute *attr,
			    char *buf, loff_t pos, size_t count)
{
	struct persistent_refusal why = {};

	return persistent_transfer_write(file, buf, pos, count, execute_change, to_event(kobj),
					 &why);
}

static ssize_t mark_write(struct file *file, struct kobject *kobj,
			  BIN_ATTR_CONST struct bin_attribute *attr,
			  char *buf, loff_t pos, size_t count)
{
	struct persistent_refusal why = {};
	int err = persistent_may_change(file, &why);

	/* A newline may come on its own, after the mark that it ends. */
	if (!err && !(pos && count == 1 && *buf == '\n'))
		err = persistent_event_mark(to_event(kobj), buf, count, &why);
	if (err)
		persistent_error_log(&why, NULL);
	return err ?: count;
}

static char *render_definition(void *arg)
{
	struct persistent_event *event = arg;
	char *text;

	if (!event->producer->definition)
		return kzalloc(1, GFP_KERNEL);
	mutex_lock(&event->lock);
	text = event->producer->definition(event);
	mutex_unlock(&event->lock);
	return text;
}

static ssize_t definition_read(struct file *file, struct kobject *kobj,
			       BIN_ATTR_CONST struct bin_attribute *attr,
			       char *buf, loff_t pos, size_t count)
{
	return persistent_transfer_read(file, buf, pos, count, render_definition, to_event(kobj));
}

static ssize_t holders_read(struct file *file, struct kobject *kobj,
			    BIN_ATTR_CONST struct bin_attribute *attr,
			    char *buf, loff_t pos, size_t count)
{
	return persistent_transfer_read(file, buf, pos, count, persistent_holders_render,
					to_event(kobj));
}

static struct kobj_attribute pid_attr = __ATTR_RO(pid);
static struct kobj_attribute creator_comm_attr = __ATTR_RO(creator_comm);
static struct kobj_attribute creator_parent_attr = __ATTR_RO(creator_parent);
static struct kobj_attribute latest_snapshot_attr = __ATTR_RO(latest_snapshot);
/* It may hold a secret, and outlives the process whose /proc showed it. */
static struct kobj_attribute creator_command_attr = __ATTR_RO_MODE(creator_command, 0400);
/* Exact system-wide counts are a side channel, which perf too keeps from users. */
static struct kobj_attribute count_attr = __ATTR_RO_MODE(count, 0400);
static struct kobj_attribute written_attr = __ATTR_RO_MODE(written, 0400);
static struct kobj_attribute lost_attr = __ATTR_RO_MODE(lost, 0400);
/* Binary attributes only because they can be longer than a page. */
static BIN_ATTR_RO(definition, 0);
static BIN_ATTR_RO(holders, 0);
/* And these because only such an attribute learns who opened its file. */
static BIN_ATTR_RW(enable, 0);
static BIN_ATTR_WO(clear, 0);
static BIN_ATTR_WO(change, 0);
static BIN_ATTR_WO(mark, 0);

static struct attribute *instance_attrs[] = {
	&id_attr.attr,
	&refcount_attr.attr,
	&detached_attr.attr,
	&origin_attr.attr,
	&mode_attr.attr,
	&buffer_size_attr.attr,
	&memory_attr.attr,
	&cpus_attr.attr,
	&lost_cpus_attr.attr,
	&cgroup_attr.attr,
	&pid_attr.attr,
	&lost_tasks_attr.attr,
	&created_attr.attr,
	&creator_pid_attr.attr,
	&creator_uid_attr.attr,
	&creator_comm_attr.attr,
	&creator_loginuid_attr.attr,
	&creator_parent_attr.attr,
	&creator_command_attr.attr,
	&untracked_waits_attr.attr,
	&snapshot_of_attr.attr,
	&snapshots_taken_attr.attr,
	&snapshots_missed_attr.attr,
	&latest_snapshot_attr.attr,
	&frozen_attr.attr,
	&freezes_attr.attr,
	&frozen_time_attr.attr,
	&frozen_cpu_attr.attr,
	&frozen_by_attr.attr,
	&count_attr.attr,
	&written_attr.attr,
	&lost_attr.attr,
	NULL
};

static BIN_ATTR_CONST struct bin_attribute *instance_bin_attrs[] = {
	&bin_attr_enable,
	&bin_attr_clear,
	&bin_attr_definition,
	&bin_attr_change,
	&bin_attr_mark,
	/* Last: it takes the registry's lock, under which a failed add removes the others. */
	&bin_attr_holders,
	NULL
};

static const struct attribute_group instance_group = {
	.attrs		= instance_attrs,
	.bin_attrs	= instance_bin_attrs,
};
__ATTRIBUTE_GROUPS(instance);

static void instance_release(struct kobject *kobj)
{
	kfree(to_files(kobj));
}

static const struct kobj_type instance_type = {
	.release	= instance_release,
	.sysfs_ops	= &kobj_sysfs_ops,
	.default_groups	= instance_groups,
};

static ssize_t alias_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct persistent_files *files = container_of(attr, typeof(*files), alias);

	return sysfs_emit(buf, "event=%#x\n", files->event->id);
}

/* Sets @event's files, unless there is no memory for them. */
int persistent_instance_add(struct persistent_event *event)
{
	struct persistent_files *files = kzalloc(sizeof(*files), GFP_KERNEL);
	struct device_attribute *alias;
	int err;

	if (!files)
		return -ENOMEM;
	files->event = event;
	event->files = files;
	err = kobject_init_and_add(&files->kobj, &instance_type, instances_kobj, "%s", event->name);
	if (err)
		return err;

	alias = &files->alias;
	sysfs_attr_init(&alias->attr);
	alias->attr.name = event->name;
	alias->attr.mode = 0444;
	alias->show = alias_show;
	err = sysfs_add_file_to_group(pmu_kobj, &alias->attr, "events");
	if (err)
		alias->show = NULL;
	return err;
}

void persistent_instance_remove(struct persistent_event *event)
{
	struct persistent_files *files = event->files;

	if (files->alias.show)
		sysfs_remove_file_from_group(pmu_kobj, &files->alias.attr, "events");
	/* The last put may come later, and must find the callbacks gone. */
	if (files->kobj.state_in_sysfs)
		kobject_del(&files->kobj);
	kobject_put(&files->kobj);
}

int persistent_instances_create(struct kobject *pmu)
{
	pmu_kobj = pmu;
	instances_kobj = kobject_create_and_add("instances", pmu);
	return instances_kobj ? 0 : -ENOMEM;
}

void persistent_instances_destroy(void)
{
	kobject_put(instances_kobj);
}
