// SPDX-License-Identifier: GPL-2.0
/* A live event as a recording, through /dev/persistent/NAME. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "machine/host.h"
#include "module/cgroups.h"
#include "module/device.h"
#include "module/freeze.h"
#include "module/kernel_names.h"
#include "recording/format.h"

static int query(const struct recording *recording, unsigned long request, void *argument)
{
	int result;

	do {
		result = ioctl(recording->fd, request, argument);
	} while (result && errno == EINTR);
	return result;
}

static void read_info(const struct recording *recording, struct persistent_info *info)
{
	*info = (struct persistent_info){ .size = sizeof(*info) };
	if (query(recording, PERSISTENT_IOC_INFO, info))
		die("cannot look up '%s': %m", recording->info.name);
}

static void look_up_source(const struct recording *recording, u32 index, struct source *source)
{
	struct persistent_source_info info = {
		.size = sizeof(info),
		.index = index,
		.count_cpu = -1,
		.attr = (uintptr_t)&source->attr,
		.attr_size = sizeof(source->attr),
	};

	if (query(recording, PERSISTENT_IOC_SOURCE, &info))
		die("cannot look up source %u of '%s': %m", index, recording->info.name);
	source->event = recording;
	source->index = index;
	source->state = info.state;
	source->changed = info.changed;
	source->id = info.id;
	source->cpu = info.cpu;
	source->ring = info.ring;
	source->name = info.name[0] ? xstrdup(info.name) : NULL;
}

/* The module's name for when the first count was read; 0 until then, and under 0.2.0. */
static u64 counts_since;

void device_renew_counts(void)
{
	counts_since = 0;
}

static void read_count(const struct recording *recording, u32 source, int cpu,
		       struct persistent_source_info *info)
{
	*info = (struct persistent_source_info){
		.size = sizeof(*info),
		.flags = PERSISTENT_SOURCE_COUNT,
		.index = source,
		.count_cpu = cpu,
		.since = counts_since,
	};
	if (query(recording, PERSISTENT_IOC_SOURCE, info))
		die("cannot read the count of source %u of '%s': %m", source, recording->info.name);
	counts_since = info->moment;
}

static bool look_up_ring(const struct recording *recording, u32 index, u32 flags,
			 struct persistent_ring_info *info)
{
	*info = (struct persistent_ring_info){
		.size = sizeof(*info),
		.flags = flags,
		.index = index,
	};
	if (!query(recording, PERSISTENT_IOC_RING, info))
		return true;
	if (errno != ENXIO)
		die("cannot look up ring %u of '%s': %m", index, recording->info.name);
	return false;
}

static u32 read_ring(const struct recording *recording, u32 ring, u32 flags, void *buffer, u32 room,
		     bool *more)
{
	struct persistent_read request = {
		.size = sizeof(request),
		.flags = flags | (cgroups_are_recorded(recording) ? PERSISTENT_READ_CGROUPS : 0),
		.ring = ring,
		.buf_size = room,
		.buf = (uintptr_t)buffer,
	};

	if (query(recording, PERSISTENT_IOC_READ, &request))
		die("cannot read ring %u of '%s': %m", ring, recording->info.name);
	if (flags & PERSISTENT_READ_BEGIN)
		kernel_names_expire();
	*more = request.more;
	return request.length;
}

static bool move_to(const struct recording *recording, u32 ring,
		    const struct persistent_position *to)
{
	struct persistent_seek request = { .size = sizeof(request), .ring = ring, .position = *to };

	if (!query(recording, PERSISTENT_IOC_SEEK, &request))
		return true;
	if (errno != ERANGE)
		die("cannot seek in ring %u of '%s': %m", ring, recording->info.name);
	return false;
}

static bool locate(const struct recording *recording, u32 ring, u64 time, u64 count,
		   struct persistent_position *position)
{
	struct persistent_locate request = {
		.size = sizeof(request),
		.ring = ring,
		.time = time,
		.count = count,
	};

	if (!query(recording, PERSISTENT_IOC_LOCATE, &request)) {
		*position = request.position;
		return true;
	}
	/* An unused number, an adopted event, or a module that is older than these tools. */
	if (errno != ENXIO && errno != EOPNOTSUPP && errno != ENOTTY)
		die("cannot search ring %u of '%s': %m", ring, recording->info.name);
	return false;
}

static u32 read_pauses(const struct recording *recording, struct persistent_pause *pauses)
{
	struct persistent_pauses request = { .size = sizeof(request), .buf = (uintptr_t)pauses };

	if (!query(recording, PERSISTENT_IOC_PAUSES, &request))
		return request.nr;
	if (errno != ENOTTY)
		die("cannot read the pauses of '%s': %m", recording->info.name);
	return 0;
}

static bool read_cause(const struct recording *recording, struct cause *cause)
{
	char *path = xasprintf(INSTANCES "/%s", recording->info.name);
	const int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct freeze freeze;
	bool is_frozen;

	free(path);
	if (folder < 0)
		return false;
	is_frozen = freeze_load(&freeze, folder) && freeze.frozen;
	close(folder);
	if (!is_frozen)
		return false;
	*cause = (struct cause){ .time = freeze.time, .cpu = freeze.cpu };
	snprintf(cause->source, sizeof(cause->source), "%s", freeze.source);
	return true;
}

/* Returns the text, or NULL with errno set. */
static char *ask_for_format(const struct recording *recording, u32 source,
			    struct persistent_trace_format *request)
{
	char *text = NULL;

	for (u32 room = 16384;; room *= 2) {
		text = xreallocarray(text, room, 1);
		*request = (struct persistent_trace_format){
			.size = sizeof(*request),
			.index = source,
			.buf_size = room,
			.buf = (uintptr_t)text,
		};
		if (query(recording, PERSISTENT_IOC_FORMAT, request)) {
			int error = errno;

			free(text);
			errno = error;
			return NULL;
		}
		if (request->length < room) {
			text[request->length] = '\0';
			return text;
		}
	}
}

static bool read_format(const struct recording *recording, const struct source *source,
			struct trace_format *format)
{
	struct persistent_trace_format request;
	static bool warned;
	const char *colon;

	format->text = ask_for_format(recording, source->index, &request);
	if (!format->text) {
		if (!warned)
			note("cannot read the format of %s, so fields are not decoded: %m%s",
			     source->name,
			     errno == EPERM ? "; check /sys/kernel/security/lockdown" : "");
		warned = true;
		return false;
	}
	colon = strchrnul(request.name, ':');
	format->system = xasprintf("%.*s", (int)(colon - request.name), request.name);
	format->name = xstrdup(*colon ? colon + 1 : colon);
	return true;
}

static enum maps_answer read_maps(const struct recording *recording, int pid, u64 time,
				  struct kept_maps *kept)
{
	kept->maps.length = 0;
	for (;;) {
		struct persistent_maps request = {
			.size = sizeof(request),
			.pid = pid,
			.time = time,
			.buf = (uintptr_t)kept->maps.data,
			.buf_size = kept->maps.room,
		};

		if (query(recording, PERSISTENT_IOC_MAPS, &request))
			break;
		if (request.length <= request.buf_size) {
			kept->maps.length = request.length;
			kept->since = request.since;
			kept->until = request.until;
			kept->process = request.process;
			return MAPS_FOUND;
		}
		buf_grow(&kept->maps, request.length);
	}
	if (errno == ENOENT)
		return MAPS_UNKNOWN;
	/* The module that is loaded may be older than these tools. */
	if (errno != EOPNOTSUPP && errno != ENOTTY)
		die("cannot read the maps of '%s': %m", recording->info.name);
	return MAPS_NOT_KEPT;
}

static bool is_enabled(const struct recording *recording)
{
	char *path = xasprintf(INSTANCES "/%s/enable", recording->info.name);
	char *text = read_file(AT_FDCWD, path, NULL);
	bool enabled;

	if (!text)
		die("cannot read %s: %m", path);
	enabled = *text != '0';
	free(text);
	free(path);
	return enabled;
}

static bool reopen(const struct recording *recording, struct recording *second)
{
	return device_try_open(second, recording->info.name);
}

static void close_device(struct recording *recording)
{
	close(recording->fd);
}

static const struct recording_ops device_ops = {
	.info = read_info,
	.source = look_up_source,
	.count = read_count,
	.ring = look_up_ring,
	.read = read_ring,
	.seek = move_to,
	.locate = locate,
	.pauses = read_pauses,
	.cause = read_cause,
	.format = read_format,
	.maps = read_maps,
	.cgroup = cgroups_path,
	.ksym = kernel_names_find,
	.kernel_place = kernel_names_place,
	.is_enabled = is_enabled,
	.reopen = reopen,
	.close = close_device,
};

bool device_try_open(struct recording *recording, const char *name)
{
	char path[sizeof(EVENT_DEVICES) + PERSISTENT_NAME_SIZE + 1];

	snprintf(path, sizeof(path), EVENT_DEVICES "/%s", name);
	*recording = (struct recording){
		.ops = &device_ops,
		.machine = host_machine(),
		.fd = open(path, O_RDONLY | O_CLOEXEC),
		.info.size = sizeof(recording->info),
	};
	if (recording->fd < 0)
		return false;
	if (query(recording, PERSISTENT_IOC_INFO, &recording->info))
		die("%s does not answer as a persistent event: %m", path);
	return true;
}

/*
 * The kernel reads its clocks one after another, and may be held up in between.
 * The quickest of a few readings lets all runs agree on a record's time of day.
 */
static void settle_clocks(struct recording *recording)
{
	for (int i = 0; i < 3; i++) {
		struct persistent_info info;

		read_info(recording, &info);
		if ((s64)(info.now_real - info.now) <
		    (s64)(recording->info.now_real - recording->info.now))
			recording->info = info;
	}
}

void device_open(struct recording *recording, const char *name)
{
	if (!device_try_open(recording, name)) {
		if (errno == EACCES)
			die("no permission to read '%s'; run as root, or get read access to %s/%s",
			    name, EVENT_DEVICES, name);
		if (errno == EPERM)
			die("the kernel forbids reading '%s'; check /sys/kernel/security/lockdown",
			    name);
		die("cannot open %s/%s: %m; the event has just gone, or /dev is not devtmpfs",
		    EVENT_DEVICES, name);
	}
	if (recording->info.mode == PERSISTENT_MODE_COUNT)
		die("'%s' only counts, and has no records; see 'persist-ctl status %s'",
		    name, name);
	/* Most of each ring's buffer is never touched, but huge pages would make it resident. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	settle_clocks(recording);
}
