// SPDX-License-Identifier: GPL-2.0
/* persist-ctl recover: chooses the boots to save from the reserved memory, a copy of it, or a vmcore. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/dump_folder.h"
#include "cmd/options.h"
#include "cmd/recover_boot.h"
#include "machine/host.h"
#include "module/device.h"
#include "module/reserved.h"

struct request {
	struct dump_folder folder;
	const char *vmcore;
	const char *image;
	u32 keep;		/* 0 for all */
};

struct job {
	struct request request;
	int device;		/* or -1 */
	struct memory memory;
	struct all_remains all;
	const char *newest;	/* the id of the last boot that was saved; or NULL */
	bool has_failed;
};

static struct request parse(const struct arguments *arguments)
{
	struct request request = {};
	const char *keep = NULL;
	const struct option_rule rules[] = {
		OPTION_VALUE("dir", 'd', "a folder", &request.folder.path),
		OPTION_VALUE("vmcore", 0, "a file", &request.vmcore),
		OPTION_VALUE("image", 0, "a file", &request.image),
		OPTION_VALUE("keep", 0, NULL, &keep),
		{}
	};
	const struct names names = options_parse(arguments, rules, NULL);

	if (names.count)
		usage_error("recover takes no name; it saves every event that it finds");
	free(names.each);
	if (request.vmcore && request.image)
		usage_error("--vmcore and --image exclude each other");
	if (keep && !keep[strspn(keep, "0123456789")] && strlen(keep) <= 6)
		request.keep = atoi(keep);
	if (keep && !request.keep)
		usage_error("--keep needs a number of boots, from 1 to 999999");
	return request;
}

static int open_device(void)
{
	struct persistent_reserved reserved = { .size = sizeof(reserved) };
	const int fd = open(RESERVED_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT && access(INSTANCES, F_OK))
		die("the perf_persistent module is not loaded; run 'modprobe perf_persistent'");
	if (fd < 0 && errno == ENOENT)
		die("there is no " RESERVED_DEVICE "; the loaded module is older than these tools, or /dev is not devtmpfs");
	if (fd < 0 && is_denied(errno))
		die("no permission to read " RESERVED_DEVICE "; run it as root, with CAP_SYS_ADMIN, on a kernel that is not locked down for confidentiality");
	if (fd < 0 || ioctl(fd, PERSISTENT_IOC_RESERVED, &reserved))
		die("cannot open " RESERVED_DEVICE ": %m");
	if (!reserved.length)
		die("cannot recover: %s; run 'persist-ctl reserve 32M', or give --vmcore FILE", reserved.cause);
	return fd;
}

static void open_memory(struct job *job)
{
	const struct request *request = &job->request;
	int fd;

	if (request->vmcore) {
		memory_open_vmcore(&job->memory, request->vmcore);
	} else if (request->image) {
		fd = open(request->image, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (fd < 0)
			die("cannot open %s: %m", request->image);
		memory_open_image(&job->memory, fd, request->image);
		close(fd);
	} else {
		job->device = open_device();
		memory_open_image(&job->memory, job->device, RESERVED_DEVICE);
	}
}

static int lock_folder(struct dump_folder *folder)
{
	char above[] = BOOTS_FOLDER;

	if (!folder->path) {
		folder->path = BOOTS_FOLDER;
		/* The making of the folder itself says what is wrong, if this fails. */
		mkdir("/var", 0755);
		mkdir("/var/log", 0755);
		mkdir(dirname(above), 0700);
	}
	dump_folder_prepare(folder);
	return dump_folder_lock(folder);
}

static bool is_running(const struct job *job, const struct remains *remains)
{
	struct machine *host = host_machine();

	return !job->request.vmcore && !strcmp(remains->boot_id, host->ops->boot_id(host));
}

/* Otherwise it has left only the label of an empty slot. */
static bool has_recorded(const struct remains *remains)
{
	const struct entries labels = remains_all(remains, 0, PERSISTENT_ENTRY_BOOT);

	for (size_t i = 0; i < labels.count; i++)
		if (((const struct persistent_boot *)labels.each[i].data)->sequence)
			return true;
	return remains->entries.length / sizeof(struct entry) > labels.count;
}

/* One that has lost its labels comes first, as nothing says that it was the last. */
static u64 sequence_of(const struct remains *remains)
{
	const struct persistent_boot *label = remains_label(remains);

	return label ? label->sequence : 0;
}

static int compare_sequences(const void *left, const void *right)
{
	const u64 a = sequence_of(left), b = sequence_of(right);

	return (a > b) - (a < b);
}

static void mark_saved(struct job *job, const struct remains *remains)
{
	struct persistent_saved saved = { .size = sizeof(saved) };

	memcpy(saved.boot_id, remains->id, sizeof(saved.boot_id));
	/* A slot that has lost its labels counts as free already. */
	if (job->device < 0 || !ioctl(job->device, PERSISTENT_IOC_SAVED, &saved) || errno == ENOENT)
		return;
	note("cannot mark the boot %s as recovered: %m", remains->boot_id);
	job->has_failed = true;
}

static void save(struct job *job, const struct remains *remains)
{
	if (remains->newer_version) {
		note("the memory of boot %s has version %u, and this persist-ctl knows only %d; upgrade it",
		     remains->boot_id, remains->newer_version, PERSISTENT_SHEET_VERSION);
		job->has_failed = true;
	} else if (recover_boot(remains, job->request.folder.path)) {
		mark_saved(job, remains);
	} else {
		job->has_failed = true;
	}
	job->newest = remains->boot_id;
}

static void report_losses(const struct job *job, const struct remains *remains)
{
	const struct entries labels = remains_all(remains, 0, PERSISTENT_ENTRY_BOOT);
	const struct persistent_boot *told = NULL;

	/* A boot writes the labels of the empty slots too, and each is there twice. */
	for (size_t i = 0; !remains->is_saved && i < labels.count; i++) {
		const struct persistent_boot *label = labels.each[i].data;

		if (!label->nr_lost || (told && !memcmp(told->lost, label->lost, sizeof(label->lost))))
			continue;
		report_lost_boots(label, job->request.folder.path, is_running(job, remains) && label->sequence);
		told = label;
	}
}

/* What the module found where a label should have been, in this boot. */
static enum persistent_found what_was_found(const struct job *job)
{
	enum persistent_found found = PERSISTENT_FOUND_LABEL;

	for (u32 i = 0; i < job->all.count; i++) {
		const struct entries labels = remains_all(&job->all.each[i], 0, PERSISTENT_ENTRY_BOOT);

		for (size_t n = 0; is_running(job, &job->all.each[i]) && n < labels.count; n++) {
			const struct persistent_boot *label = labels.each[n].data;

			if (label->found)
				found = label->found;
		}
	}
	if (job->all.count)
		return found;
	return load_u64(job->memory.bytes) ? PERSISTENT_FOUND_NOISE : PERSISTENT_FOUND_ZEROS;
}

static void report_slots(const struct job *job)
{
	const enum persistent_found found = what_was_found(job);

	if (job->all.nr_damaged)
		note("%llu page%s of descriptions cannot be read", job->all.nr_damaged, plural(job->all.nr_damaged));
	if (found)
		note("%s was wiped: it held %s in place of a label. That is to be expected at the first boot with this range, and after a loss of power; if it follows a warm reboot, this firmware does not keep memory",
		     job->newest ? "a slot of the reserved memory" : "nothing to recover, as the reserved memory",
		     found == PERSISTENT_FOUND_ZEROS ? "zeros" : "noise");
	else if (!job->newest)
		note("nothing to recover: the reserved memory was kept, but is empty, as no earlier boot left an event with 'survive'");
}

/* The last boot can be saved again, as into another folder. One before it is old news. */
static void recover_slots(struct job *job)
{
	const struct remains *last = NULL;

	if (job->all.count)
		qsort(job->all.each, job->all.count, sizeof(*job->all.each), compare_sequences);
	for (u32 i = 0; i < job->all.count; i++) {
		report_losses(job, &job->all.each[i]);
		if (!is_running(job, &job->all.each[i]) && has_recorded(&job->all.each[i]))
			last = &job->all.each[i];
	}
	for (u32 i = 0; i < job->all.count; i++) {
		const struct remains *remains = &job->all.each[i];

		if (!is_running(job, remains) && (has_recorded(remains) || remains->newer_version) &&
		    (!remains->is_saved || remains == last || job->request.image))
			save(job, remains);
	}
	report_slots(job);
}

/* When it last wrote the label that lies in ordinary memory, or 0. A slot's is in no book. */
static u64 last_pulse(const struct remains *remains)
{
	const struct entries labels = remains_all(remains, 0, PERSISTENT_ENTRY_BOOT);

	if (!labels.count || !labels.each[labels.count - 1].book)
		return remains->newer_version ? 1 : 0;
	return ((const struct persistent_boot *)labels.each[labels.count - 1].data)->now_real ?: 1;
}

/* Whether another boot wrote a label, in a slot or not, after the last pulse of @remains. */
static bool has_successor(const struct job *job, const struct remains *remains)
{
	for (u32 i = 0; i < job->all.count; i++) {
		const struct remains *other = &job->all.each[i];
		const struct entries labels = remains_all(other, 0, PERSISTENT_ENTRY_BOOT);

		for (size_t n = 0; other != remains && n < labels.count; n++) {
			const struct persistent_boot *label = labels.each[n].data;

			if (label->now_real > last_pulse(remains))
				return true;
		}
	}
	return false;
}

/* A warm reboot leaves the sheets of earlier boots in free memory, but not their rings. */
static void recover_vmcore(struct job *job)
{
	const struct remains *last = NULL;

	for (u32 i = 0; i < job->all.count; i++)
		if (last_pulse(&job->all.each[i]) > (last ? last_pulse(last) : 0))
			last = &job->all.each[i];
	if (job->memory.is_partial && (!last || has_successor(job, last)))
		die("what is left of %s does not tell which boot it is of; 'persist-ctl recover' on that machine still finds the events that had 'survive'",
		    job->request.vmcore);
	if (!last)
		die("%s has no events: perf_persistent was not loaded in that kernel, or was older than 0.4.0",
		    job->request.vmcore);
	save(job, last);
	job->has_failed |= job->memory.is_partial;
	if (job->memory.is_partial)
		note("events and records may be missing with the rest of the vmcore; check that this boot is the one that you expect");
	else if (!last->newer_version && !remains_next_event(last, 0))
		note("no event was recording in that kernel");
}

int command_recover(const struct arguments *arguments)
{
	struct job job = { .request = parse(arguments), .device = -1 };
	int lock;

	open_memory(&job);
	lock = lock_folder(&job.request.folder);
	job.all = remains_gather(&job.memory);
	if (job.request.vmcore)
		recover_vmcore(&job);
	else
		recover_slots(&job);
	/* Also after a failure: on a full disk, this makes room for the next run. */
	if (job.request.keep)
		job.has_failed |= !kept_boots_trim(job.request.folder.path, job.request.keep, job.newest ?: "");

	close(lock);
	remains_free(&job.all);
	memory_close(&job.memory);
	return job.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
