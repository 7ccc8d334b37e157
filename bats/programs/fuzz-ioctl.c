// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-ioctl ROUNDS NAME...
 *
 * Give every ioctl mutated arguments, on those events and on the control device.
 * Arguments and buffers end at or near a page that cannot be touched.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/fuzz.h"

#define BUFFER_SIZE (128 * 1024)
#define SLACK 64
#define CANARY 0xc5
#define MAX_EVENTS 8
#define COMMAND_LENGTH 8

union argument {
	struct {
		__u32 size, flags;
	};
	struct persistent_source_info source;
	struct persistent_ring_info ring;
	struct persistent_read read;
	struct persistent_seek seek;
	struct persistent_trace_format format;
	struct persistent_maps maps;
	struct persistent_cgroup cgroup;
	struct persistent_module module;
	struct persistent_adopt adopt;
	struct persistent_command command;
	__u32 words[128];
};

#define AT(type, member) offsetof(struct persistent_##type, member)
#define SIZE(type) sizeof(struct persistent_##type)

/* The offsets are 0 where there is no such member. */
static struct request {
	const char *name;
	unsigned long number;
	size_t size;
	__u32 flags;
	size_t reserved, buf, buf_size, length;
	unsigned long accepted;
} requests[] = {
	{ "INFO", PERSISTENT_IOC_INFO, SIZE(info), .flags = 0 },
	{ "SOURCE", PERSISTENT_IOC_SOURCE, SIZE(source_info), PERSISTENT_SOURCE_COUNT,
	  AT(source_info, reserved), AT(source_info, attr), .buf_size = AT(source_info, attr_size) },
	{ "RING", PERSISTENT_IOC_RING, SIZE(ring_info), PERSISTENT_RING_STATS,
	  .reserved = AT(ring_info, reserved) },
	{ "READ", PERSISTENT_IOC_READ, SIZE(read), PERSISTENT_READ_BEGIN | PERSISTENT_READ_CGROUPS, 0,
	  AT(read, buf), AT(read, buf_size), .length = AT(read, length) },
	{ "SEEK", PERSISTENT_IOC_SEEK, SIZE(seek), .reserved = AT(seek, reserved) },
	{ "FORMAT", PERSISTENT_IOC_FORMAT, SIZE(trace_format), 0, AT(trace_format, reserved),
	  AT(trace_format, buf), AT(trace_format, buf_size), .length = AT(trace_format, length) },
	{ "MAPS", PERSISTENT_IOC_MAPS, SIZE(maps), 0, AT(maps, reserved), AT(maps, buf),
	  .buf_size = AT(maps, buf_size) },
	{ "LOCATE", PERSISTENT_IOC_LOCATE, SIZE(locate), .reserved = AT(locate, reserved) },
	{ "CGROUP", PERSISTENT_IOC_CGROUP, SIZE(cgroup), 0, 0, AT(cgroup, buf), AT(cgroup, buf_size),
	  .length = AT(cgroup, length) },
	{ "MODULE", PERSISTENT_IOC_MODULE, SIZE(module), .flags = 0 },
	{ "REFUSAL", PERSISTENT_IOC_REFUSAL, SIZE(refusal), .reserved = AT(refusal, reserved) },
	{ "ADOPT", PERSISTENT_IOC_ADOPT, SIZE(adopt), PERSISTENT_ADOPT_KEEP,
	  .reserved = AT(adopt, reserved) },
	{ "CHANGE", PERSISTENT_IOC_CHANGE, SIZE(command), .flags = PERSISTENT_COMMAND_TRY },
	{ "MARK", PERSISTENT_IOC_MARK, SIZE(command), .flags = 0 },
};

static char *argument_end, *buffer_end;
static int perf_fds[3];
/* The event that this round is about. */
static __u32 event_id;
static struct text input;

static bool is_command(const struct request *request)
{
	return request->number == PERSISTENT_IOC_CHANGE || request->number == PERSISTENT_IOC_MARK;
}

/* What the structure had when it was released. */
static size_t least_size(const struct request *request)
{
	if (request->number == PERSISTENT_IOC_SOURCE)
		return AT(source_info, state);
	if (request->number == PERSISTENT_IOC_MAPS)
		return AT(maps, process);
	return request->number == PERSISTENT_IOC_REFUSAL ? AT(refusal, place) : request->size;
}

/* Returns the end of the memory, where an inaccessible page starts. */
static char *fenced(size_t size)
{
	char *start = mmap(NULL, size + getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(start != MAP_FAILED && !mprotect(start, size, PROT_READ | PROT_WRITE), "mmap: %m");
	return start + size;
}

/* Never one at random: the module would rightly write to our own variables. */
static __u64 bad_address(void)
{
	const __u64 addresses[] = { 0, 1, (uintptr_t)buffer_end, -4096ULL, -1ULL, 1ULL << 63 };

	return PICK(addresses);
}

static __u32 *word_at(union argument *arg, size_t offset)
{
	return &arg->words[offset / sizeof(__u32)];
}

static void open_perf_events(void)
{
	for (size_t i = 0; i < COUNT_OF(perf_fds); i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = PERF_TYPE_SOFTWARE,
			.config = PERF_COUNT_SW_PAGE_FAULTS,
			.sample_period = i < 2,
			.write_backward = 1,
		};

		perf_fds[i] = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
		check(perf_fds[i] >= 0, "perf_event_open: %m");
		/* cppcheck-suppress leakReturnValNotUsed ; it stays until we exit */
		check(i == 2 || mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, perf_fds[i],
				     0) != MAP_FAILED, "mmap: %m");
	}
}

static void make_valid(const struct request *request, union argument *arg)
{
	static const __u32 rooms[] = { 0, 7, 56, 64, 136, 1000, 4096, PERSISTENT_READ_MIN };

	memset(arg, 0, sizeof(*arg));
	arg->size = request->size;
	arg->flags = one_in(4) ? 0 : request->flags;
	if (request->buf_size)
		*word_at(arg, request->buf_size) = PICK(rooms);
	if (request->number == PERSISTENT_IOC_MAPS) {
		struct timespec now;

		clock_gettime(CLOCK_BOOTTIME, &now);
		arg->maps.pid = getpid();
		arg->maps.time = now.tv_sec * 1000000000ULL + now.tv_nsec;
	} else if (request->number == PERSISTENT_IOC_ADOPT) {
		arg->adopt.nr_fds = 1 + below(COUNT_OF(perf_fds));
		strcpy(arg->adopt.name, "taken");
	} else if (request->number == PERSISTENT_IOC_SEEK) {
		arg->seek.position.next = below(300);
	} else if (request->number == PERSISTENT_IOC_CGROUP) {
		arg->cgroup.id = one_in(2) ? PERSISTENT_CGROUP_ROOT : below(300);
	} else if (request->number == PERSISTENT_IOC_MODULE) {
		memset(arg->module.name, 'm', below(sizeof(arg->module.name) + 1));
	} else if (is_command(request)) {
		arg->command.id = event_id;
		arg->command.length = COMMAND_LENGTH;
	}
}

/* The text is a good one only with the right length. */
static void give_text(struct persistent_command *command)
{
	static const char texts[][COMMAND_LENGTH + 1] = {
		"size=4k ", "size=16k", "size=64k", "size=1G ", "faults  ", "!faults ", "filter=(",
		"size=8k\0", "\n\n\n\n\n\n\n\n",
	};
	char *text = memcpy(buffer_end - COMMAND_LENGTH, PICK(texts), COMMAND_LENGTH);

	command->text = one_in(12) ? bad_address() : (uintptr_t)text;
}

static void damage(const struct request *request, union argument *arg)
{
	__u64 value = odd_number();
	size_t at = below(request->size / sizeof(__u32));

	/* Most input is near the start. */
	if (at > 10 && !one_in(4))
		at = below(11);
	if (one_in(8))
		arg->size = least_size(request) + below(SLACK);
	else if (one_in(16))
		arg->words[request->size / sizeof(__u32)] = 1;
	else if (request->number == PERSISTENT_IOC_ADOPT && one_in(8))
		memset(arg->adopt.name, 'n', sizeof(arg->adopt.name) - below(2));
	else
		memcpy(&arg->words[at], &value, one_in(2) ? sizeof(__u32) : sizeof(__u64));
}

static void give_descriptors(struct persistent_adopt *adopt, int control)
{
	const int others[] = { -1, 0, control, perf_fds[0], 1000, INT32_MAX, INT32_MIN };
	__s32 *fds = (__s32 *)buffer_end - COUNT_OF(perf_fds);
	char *label = argument_end - getpagesize();
	static __u64 labels[COUNT_OF(perf_fds) + 1];

	memset(label, 'l', 300);
	label[one_in(8) ? 254 + below(4) : below(20)] = '\0';
	for (size_t i = 0; i < COUNT_OF(perf_fds); i++) {
		fds[i] = one_in(8) ? PICK(others) : perf_fds[i];
		labels[i] = one_in(8) ? bad_address() : (uintptr_t)label;
	}
	adopt->fds = one_in(12) ? bad_address() : (uintptr_t)fds;
	adopt->labels = one_in(4) ? bad_address() : (uintptr_t)labels;
}

/* Returns where the canary after the buffer is, or NULL if the buffer is a bad one. */
static char *give_buffer(const struct request *request, union argument *arg)
{
	__u32 room = *word_at(arg, request->buf_size);
	bool fits = room <= BUFFER_SIZE - SLACK && !one_in(6);
	__u64 address = (uintptr_t)buffer_end - SLACK - room;

	if (!fits)
		address = one_in(2) ? bad_address() : (uintptr_t)buffer_end - below(200);
	memcpy(word_at(arg, request->buf), &address, sizeof(address));
	return fits ? memset(buffer_end - SLACK, CANARY, SLACK) : NULL;
}

/* The rules that the header gives for every argument. */
static bool is_malformed(const struct request *request, union argument *arg)
{
	const char *bytes = (const char *)arg;

	for (size_t i = request->size; i < arg->size && i < request->size + SLACK; i++)
		if (bytes[i])
			return true;
	return arg->size < least_size(request) || arg->size > request->size + SLACK ||
	       arg->flags & ~request->flags ||
	       (request->reserved && *word_at(arg, request->reserved));
}

static bool is_expected(int error)
{
	static const int errors[] = {
		EINVAL, EFAULT, E2BIG, ENXIO, ERANGE, EMSGSIZE, ENODATA, ENOENT, EOPNOTSUPP, EBADF,
		EBUSY
	};

	for (size_t i = 0; i < COUNT_OF(errors); i++)
		if (errors[i] == error)
			return true;
	return false;
}

static void check_refusal(const struct request *request, int control, int error)
{
	struct persistent_refusal why = { .size = sizeof(why) };

	check(!ioctl(control, PERSISTENT_IOC_REFUSAL, &why) && (int)why.error == error &&
	      !*why.cause == !error, "%s: errno %d, but refusal %u: %s", request->name, error,
	      why.error, why.cause);
}

static int try_request(struct request *request, int fd, bool is_valid)
{
	size_t size = request->size + SLACK;
	union argument arg, after;
	char *place = argument_end - size;
	const char *canary = NULL;
	int error;

	make_valid(request, &arg);
	for (int n = is_valid ? 0 : below(4); n; n--)
		damage(request, &arg);
	if (request->buf)
		canary = give_buffer(request, &arg);
	if (request->number == PERSISTENT_IOC_ADOPT)
		give_descriptors(&arg.adopt, fd);
	if (is_command(request))
		give_text(&arg.command);
	text_splice(&input, 0, input.length, (char *)&arg, size);

	if (one_in(30)) {
		size = below(least_size(request));
		place = memcpy(argument_end - size, &arg, size);
		check(ioctl(fd, request->number, one_in(2) ? (uintptr_t)place : bad_address()),
		      "%s took an argument that it could not read", request->name);
		return errno;
	}

	memcpy(place, &arg, size);
	error = ioctl(fd, request->number, place) ? errno : 0;
	memcpy(&after, place, size);
	for (int i = 0; canary && i < SLACK; i++)
		check(canary[i] == (char)CANARY, "%s wrote past its buffer", request->name);
	check(!memcmp(place + request->size, (char *)&arg + request->size, SLACK),
	      "%s wrote past its argument", request->name);
	if (error) {
		check(!memcmp(place, &arg, size), "%s failed, but changed its argument",
		      request->name);
		return error;
	}
	check(!is_malformed(request, &arg), "%s took a malformed argument", request->name);
	check(after.size == (arg.size < request->size ? arg.size : request->size) ||
	      request->number == PERSISTENT_IOC_ADOPT || is_command(request),
	      "%s gave the size %u", request->name, after.size);
	check(!request->length ||
	      *word_at(&after, request->length) <= *word_at(&arg, request->buf_size),
	      "%s gave more than there was room for", request->name);
	request->accepted++;
	return 0;
}

/* DETACH and ATTACH take no argument, and other numbers are nobody's. */
static void try_bare(int fd, int control)
{
	unsigned long number = _IOC(below(4), PERSISTENT_IOC_MAGIC, below(0x28), below(3) * 4);

	text_set(&input, "");
	check(!ioctl(fd, PERSISTENT_IOC_ATTACH, odd_number()), "ATTACH: %m");
	check(ioctl(fd, PERSISTENT_IOC_ATTACH, odd_number()) && errno == EINVAL, "ATTACH twice");
	check(!ioctl(fd, PERSISTENT_IOC_DETACH, odd_number()), "DETACH: %m");
	check(ioctl(control, PERSISTENT_IOC_DETACH + below(2), odd_number()) && errno == ENOENT,
	      "DETACH or ATTACH of no event: %m");
	if (number == PERSISTENT_IOC_DETACH || number == PERSISTENT_IOC_ATTACH)
		return;
	check(ioctl(one_in(2) ? fd : control, number, bad_address()) &&
	      (errno == ENOTTY || errno == EFAULT), "ioctl %#lx: %m", number);
}

int main(int argc, char **argv)
{
	struct persistent_adopt whole = {
		.size = sizeof(whole),
		.nr_fds = COUNT_OF(perf_fds),
		.fds = (uintptr_t)perf_fds,
		.name = "whole",
	};
	unsigned int events = count_entries(PMU "/instances");
	int fds[MAX_EVENTS], nr = argc - 2, control = -1;

	if (nr < 1 || nr > MAX_EVENTS)
		errx(2, "usage: fuzz-ioctl ROUNDS NAME...");
	fuzz.input = &input;
	argument_end = fenced(getpagesize());
	buffer_end = fenced(BUFFER_SIZE);
	open_perf_events();
	for (int i = 0; i < nr; i++)
		fds[i] = open_event(argv[2 + i], O_RDWR);
	/* A sample of ours, so that there are maps to ask for. */
	posix_fadvise(-1, 0, 0, 0);

	while (next_round(atol(argv[1]), "accepted", "refused")) {
		struct request *request = &PICK(requests);
		bool adopts = request->number == PERSISTENT_IOC_ADOPT;
		int fd = fds[below(nr)], error;

		if (control < 0)
			control = open("/dev/persistent-control", O_WRONLY);
		if (one_in(20))
			try_bare(fd, control);
		event_id = event_info(fd).id;
		if (adopts || is_command(request) || request->number == PERSISTENT_IOC_REFUSAL)
			fd = control;
		error = try_request(request, fd, one_in(adopts ? 50 : 10));
		check(!error || is_expected(error) || (is_command(request) && error == ENOMEM),
		      "%s: %s", request->name, strerror(error));
		fuzz.refused += !!error;
		fuzz.accepted += !error;
		if (adopts || is_command(request))
			check_refusal(request, control, error);
		check(!adopts || count_entries(PMU "/instances") == events + !error,
		      "ADOPT: errno %d, wrong events", error);
		if (adopts && !error) {
			close(control);
			control = -1;
		}
	}
	for (size_t i = 0; i < COUNT_OF(requests); i++)
		check(requests[i].accepted, "%s never succeeded", requests[i].name);
	control = open("/dev/persistent-control", O_WRONLY);
	check(!ioctl(control, PERSISTENT_IOC_ADOPT, &whole), "a refusal left a claim behind: %m");
	close(control);
	return 0;
}
