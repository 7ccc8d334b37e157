// SPDX-License-Identifier: GPL-2.0
/*
 * poke FD REQUEST...
 *
 * Make requests on a descriptor that the shell has opened, and print for each
 * "ok" with any result, or the name of its errno.
 *
 * The words in choose() print nothing, and give the later requests another
 * descriptor. If that could not be opened, they print the errno of the open.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/device.h"

static char buffer[PERSISTENT_READ_MIN];
static char result[512];

/* INFO from a program built against a header with a structure of @size bytes. */
static int info_sized(int fd, __u32 size, char extra)
{
	struct {
		struct persistent_info info;
		char extra[8];
	} arg = { .info.size = size, .extra = { extra } };
	int ret = ioctl(fd, PERSISTENT_IOC_INFO, &arg);

	sprintf(result, " %s %s", arg.info.name, arg.info.size == sizeof(arg.info) ? "sized" : "?");
	return ret;
}

static int read_ring(int fd, __u32 ring, void *to, __u32 size)
{
	struct persistent_read arg = {
		.size = sizeof(arg),
		.flags = PERSISTENT_READ_BEGIN,
		.ring = ring,
		.buf = (unsigned long)to,
		.buf_size = size,
	};
	const struct persistent_frame *frame = to;
	int ret = ioctl(fd, PERSISTENT_IOC_READ, &arg);

	if (!ret && arg.length)
		sprintf(result, " next=%llu lost=%lld%s", frame->position.next, frame->lost,
			frame->flags & PERSISTENT_FRAME_CLEARED ? " cleared" : "");
	return ret;
}

static int seek(int fd, __u64 next)
{
	struct persistent_seek arg = { .size = sizeof(arg), .position.next = next };

	return ioctl(fd, PERSISTENT_IOC_SEEK, &arg);
}

static int refusal(int fd)
{
	struct persistent_refusal why = { .size = sizeof(why) };
	int ret = ioctl(fd, PERSISTENT_IOC_REFUSAL, &why);

	if (why.error)
		sprintf(result, " %s: %s: %s", strerrorname_np(why.error), why.cause, why.word);
	return ret;
}

static int trace_format(int fd, __u32 source)
{
	struct persistent_trace_format arg = {
		.size = sizeof(arg),
		.index = source,
		.buf = (unsigned long)buffer,
		.buf_size = sizeof(buffer),
	};
	int ret = ioctl(fd, PERSISTENT_IOC_FORMAT, &arg);

	if (!ret)
		fwrite(buffer, 1, arg.length, stdout);
	sprintf(result, " %s", arg.name);
	return ret;
}

static int wait_readable(int fd, int ms)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };
	int ret = poll(&pollfd, 1, ms);

	strcpy(result, ret ? " readable" : " quiet");
	return ret;
}

/* The rest of the argument is zero, which asks about the first source or ring. */
static int query(int fd, unsigned long command, __u32 size)
{
	memset(buffer, 0, size);
	memcpy(buffer, &size, sizeof(size));
	return ioctl(fd, command, buffer);
}

/* At the first ring's newest sample. */
static int process_maps(int fd, __u32 pid, bool with_user)
{
	struct persistent_ring_info ring = { .size = sizeof(ring), .flags = PERSISTENT_RING_STATS };
	struct persistent_maps arg = { .size = sizeof(arg), .pid = pid };

	if (ioctl(fd, PERSISTENT_IOC_RING, &ring))
		return -1;
	arg.time = ring.last_time;
	if (ioctl(fd, PERSISTENT_IOC_MAPS, &arg))
		return -1;
	if (with_user)
		sprintf(result, " uid=%u", arg.process.uid);
	return 0;
}

static int map_header(int fd)
{
	void *map = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	return map == MAP_FAILED ? -1 : munmap(map, getpagesize());
}

static int open_counter(__u32 type, __u64 config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		/* Then perf itself may let anybody count their own task. */
		.exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

/* Whoever may not open a counter offers -1. */
static int adopt(int fd, const char *name)
{
	int counter = open_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	struct persistent_adopt arg = {
		.size = sizeof(arg),
		.nr_fds = 1,
		.fds = (unsigned long)&counter,
	};

	snprintf(arg.name, sizeof(arg.name), "%s", name);
	return ioctl(fd, PERSISTENT_IOC_ADOPT, &arg);
}

static int by_hand(int fd, unsigned long command, __u32 id)
{
	struct persistent_by_hand arg = { .size = sizeof(arg), .id = id };
	int ret = ioctl(fd, command, &arg);

	sprintf(result, " %s", arg.name);
	return ret;
}

static int locate(int fd, __u32 ring, __u64 time, __u64 count)
{
	struct persistent_locate arg = {
		.size = sizeof(arg),
		.ring = ring,
		.time = time,
		.count = count,
	};
	int ret = ioctl(fd, PERSISTENT_IOC_LOCATE, &arg);

	sprintf(result, " next=%llu", arg.position.next);
	return ret;
}

/* Their number, and then the first's and the last's flags and times. */
static int pauses(int fd)
{
	struct persistent_pause list[PERSISTENT_PAUSES_MAX] = {};
	struct persistent_pauses arg = { .size = sizeof(arg), .buf = (unsigned long)list };
	int ret = ioctl(fd, PERSISTENT_IOC_PAUSES, &arg);
	const struct persistent_pause *last = &list[arg.nr - !!arg.nr];

	sprintf(result, " %u %u %lld %lld %u %lld %lld", arg.nr, list->flags, list->from, list->to,
		last->flags, last->from, last->to);
	return ret;
}

static int root_cgroup(int fd)
{
	char path[2];
	struct persistent_cgroup arg = {
		.size = sizeof(arg),
		.id = PERSISTENT_CGROUP_ROOT,
		.buf = (unsigned long)path,
		.buf_size = sizeof(path),
	};

	return ioctl(fd, PERSISTENT_IOC_CGROUP, &arg);
}

static int own_module(int fd)
{
	struct persistent_module arg = { .size = sizeof(arg), .name = "perf_persistent" };

	return ioctl(fd, PERSISTENT_IOC_MODULE, &arg);
}

static int module_text(int fd, const char *name)
{
	struct persistent_module arg = { .size = sizeof(arg) };
	int ret;

	snprintf(arg.name, sizeof(arg.name), "%s", name);
	ret = ioctl(fd, PERSISTENT_IOC_MODULE, &arg);
	sprintf(result, " since=%llu text=%#llx", arg.since, arg.text);
	return ret;
}

static int request(int fd, const char *what)
{
	struct persistent_info flagged = { .size = sizeof(flagged), .flags = 1 };
	__u64 time, count;
	int n;

	if (!strcmp(what, "detach"))
		return ioctl(fd, PERSISTENT_IOC_DETACH);
	if (!strcmp(what, "attach"))
		return ioctl(fd, PERSISTENT_IOC_ATTACH);
	if (!strcmp(what, "refusal"))
		return refusal(fd);
	if (!strcmp(what, "info"))
		return info_sized(fd, sizeof(struct persistent_info), 0);
	if (!strcmp(what, "info-short"))
		return info_sized(fd, 8, 0);
	if (!strcmp(what, "info-newer"))
		return info_sized(fd, sizeof(struct persistent_info) + 8, 0);
	if (!strcmp(what, "info-newer-used"))
		return info_sized(fd, sizeof(struct persistent_info) + 8, 1);
	if (!strcmp(what, "info-flag"))
		return ioctl(fd, PERSISTENT_IOC_INFO, &flagged);
	if (!strcmp(what, "info-null"))
		return ioctl(fd, PERSISTENT_IOC_INFO, NULL);
	if (!strcmp(what, "unknown"))
		return ioctl(fd, _IO(PERSISTENT_IOC_MAGIC, 0xff));
	if (!strcmp(what, "read-null"))
		return read_ring(fd, 0, NULL, sizeof(buffer));
	if (!strcmp(what, "read-tiny"))
		return read_ring(fd, 0, buffer, 64);
	if (!strcmp(what, "read-nonblock"))
		return fcntl(fd, F_SETFL, O_NONBLOCK) ?: read(fd, buffer, sizeof(buffer));
	if (!strcmp(what, "source"))
		return query(fd, PERSISTENT_IOC_SOURCE, sizeof(struct persistent_source_info));
	if (!strcmp(what, "ring"))
		return query(fd, PERSISTENT_IOC_RING, sizeof(struct persistent_ring_info));
	if (sscanf(what, "maps=%d", &n) == 1)
		return process_maps(fd, n, false);
	if (sscanf(what, "user=%d", &n) == 1)
		return process_maps(fd, n, true);
	if (!strcmp(what, "format"))
		return query(fd, PERSISTENT_IOC_FORMAT, sizeof(struct persistent_trace_format));
	if (!strcmp(what, "mmap"))
		return map_header(fd);
	if (!strncmp(what, "write=", 6))
		return write(fd, what + 6, strlen(what + 6));
	if (!strncmp(what, "adopt=", 6))
		return adopt(fd, what + 6);
	if (sscanf(what, "read=%d", &n) == 1)
		return read_ring(fd, n, buffer, sizeof(buffer));
	if (sscanf(what, "seek=%d", &n) == 1)
		return seek(fd, n);
	if (sscanf(what, "format=%d", &n) == 1)
		return trace_format(fd, n);
	if (sscanf(what, "poll=%d", &n) == 1)
		return wait_readable(fd, n);
	if (sscanf(what, "freeze=%d", &n) == 1)
		return by_hand(fd, PERSISTENT_IOC_FREEZE, n);
	if (sscanf(what, "snapshot=%d", &n) == 1)
		return by_hand(fd, PERSISTENT_IOC_SNAPSHOT, n);
	if (sscanf(what, "locate=%d,%llu,%llu", &n, &time, &count) == 3)
		return locate(fd, n, time, count);
	if (!strcmp(what, "pauses"))
		return pauses(fd);
	if (!strcmp(what, "cgroup"))
		return root_cgroup(fd);
	if (!strcmp(what, "module"))
		return own_module(fd);
	if (!strncmp(what, "module=", 7))
		return module_text(fd, what + 7);
	errx(2, "what is %s?", what);
}

/* With root's right to the file, but without CAP_SYS_ADMIN. */
static int open_weak(const char *path)
{
	int fd, error;

	if (seteuid(65534))
		err(2, "seteuid");
	/* This gives back only the capabilities for files. */
	setfsuid(0);
	fd = open(path, O_WRONLY);
	error = errno;
	if (seteuid(0))
		err(2, "seteuid");
	errno = error;
	return fd;
}

static bool choose(const char *what, int *fd)
{
	unsigned int type, n;

	if (!strncmp(what, "open-r=", 7))
		*fd = open(what + 7, O_RDONLY);
	else if (!strncmp(what, "open-w=", 7))
		*fd = open(what + 7, O_WRONLY);
	else if (!strncmp(what, "open-weak=", 10))
		*fd = open_weak(what + 10);
	else if (sscanf(what, "perf=%u:%u", &type, &n) == 2)
		*fd = open_counter(type, n);
	else
		return sscanf(what, "fd=%d", fd) == 1;
	return true;
}

int main(int argc, char **argv)
{
	int fd = argc > 1 ? atoi(argv[1]) : -1, open_error = EBADF, uid;

	for (int i = 2; i < argc; i++) {
		result[0] = '\0';
		if (choose(argv[i], &fd)) {
			open_error = errno;
		} else if (sscanf(argv[i], "setuid=%d", &uid) == 1) {
			if (setuid(uid))
				err(2, "setuid");
		} else if (fd < 0) {
			puts(strerrorname_np(open_error));
		} else if (request(fd, argv[i]) < 0) {
			puts(strerrorname_np(errno));
		} else {
			printf("ok%s\n", result);
		}
	}
	return 0;
}
