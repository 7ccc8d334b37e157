// SPDX-License-Identifier: GPL-2.0
/*
 * two-filters INSTANCE ROUNDS
 *
 * Gives random filters of test_fields:test_fields to that instance of tracefs and
 * to the module. Both must refuse one, or keep the same of a round's random hits.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/expression.h"

#define EVENT	"events/test_fields/test_fields/"
#define NAME	"two-filters"
#define HITS	40
#define MARK	"hit#"

static struct hit {
	uint64_t number;
	char text[40], comm[16];
	bool readable;
} hits[HITS];

static char buffer[256 << 10];
/* 6.1 has neither CPUS{} nor .function. */
static bool is_modern;
static unsigned int type;

/* A slip, which both should refuse or read alike. */
static bool slip(void)
{
	return one_in(60);
}

static const char *some_relation(const char * const *fitting, size_t count)
{
	static const char * const any[] = { "~", "<", "&", ">=", "=", "!~", "" };

	return slip() ? PICK(any) : fitting[below(count)];
}

static void compare_number(struct text *text)
{
	static const char * const fields[] = {
		"s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "s8", "s32", "s64", "u64",
		"odd", "mask", "cpu", "CPU", "common_cpu", "common_pid", "common_type",
	};
	static const char * const relations[] = { "==", "!=", "<", "<=", ">", ">=", "&" };
	const char *field = slip() ? "dynamic" : slip() ? "nothing" : PICK(fields);
	uint64_t number = one_in(2) ? PICK(hits).number : some_number();

	if (strcasestr(field, "cpu"))
		number = below(3) + ((uint64_t)one_in(4) << 32);
	else if (!strcmp(field, "common_pid"))
		number = getpid() + below(3) - 1;
	else if (!strcmp(field, "common_type"))
		number = type + below(3) - 1;
	add_left_side(text, field, some_relation(relations, COUNT_OF(relations)));
	add_number(text, number, (*field == 's') != slip());
	if (slip())
		text_add(text, one_in(2) ? "9" : "f");
}

static void compare_string(struct text *text)
{
	static const char * const fields[] = {
		"fixed", "dynamic", "padded", "relative", "kernel", "declared", "user.ustring",
		"comm", "COMM", "dynamic.ustring",
	};
	static const char * const relations[] = { "==", "!=", "~", "~", "~", "~" };
	static const char * const pieces[] = {
		"a", "a", "a", "b", "b", "b", "*", "*", "?", "1", "[ab]", "[!a]", "[a-b]", "[]a]",
		"[b-]", "[", "]", "-", "\\", "\\*", "!",
	};
	const char *relation = some_relation(relations, COUNT_OF(relations));
	bool is_glob = *relation == '~';
	static struct text pattern;

	text_set(&pattern, is_glob && one_in(8) ? "!" : "");
	text_add(&pattern, is_glob && one_in(2) ? "*" : "");
	if (!is_glob || one_in(4))
		text_add(&pattern, PICK(hits).text);
	else
		for (int n = below(4); n; n--)
			text_add(&pattern, PICK(pieces));
	text_add(&pattern, is_glob && one_in(2) ? "*" : "");
	/* Before 6.12, a negated class matches a string's NUL, and tracefs reads on past it. */
	for (char *class = pattern.bytes; !is_modern && (class = strstr(class, "[!"));)
		class[1] = 'b';
	add_left_side(text, slip() ? "u8" : PICK(fields), relation);
	add_quoted(text, pattern.bytes);
}

static void compare_cpus(struct text *text)
{
	static const char * const fields[] = { "mask", "mask", "cpu", "u8", "s32", "u64", "odd" };
	static const char * const relations[] = { "==", "!=", "&", "&" };
	static const char * const lists[] = { "0", "1", "2", "0-1", "1,2", "0,2", "0-2", "0-2:1/2" };
	static const char * const bad[] = { "", "x", "1-0", "99999" };

	add_left_side(text, slip() ? "fixed" : PICK(fields),
		      some_relation(relations, COUNT_OF(relations)));
	text_printf(text, "CPUS{%s}", slip() ? PICK(bad) : PICK(lists));
}

static void compare_function(struct text *text)
{
	static const char * const relations[] = { "==", "!=" };
	static const char * const names[] = { "kfree", "vfree", "schedule" };

	add_left_side(text, slip() ? "u32.function" : "code.function",
		      some_relation(relations, COUNT_OF(relations)));
	/* For tracefs, only a blank ends the name. */
	text_printf(text, "%s ", slip() ? "no_such_function" : PICK(names));
}

static uint64_t add_comparison(struct text *text)
{
	if (is_modern && one_in(30))
		compare_function(text);
	else if (is_modern && one_in(8))
		compare_cpus(text);
	else if (one_in(2))
		compare_string(text);
	else
		compare_number(text);
	return 0;
}

static void choose_hits(void)
{
	for (struct hit *hit = hits; hit < hits + HITS; hit++) {
		hit->number = some_number();
		hit->readable = !one_in(8);
		some_string(hit->text, sizeof(hit->text));
		some_string(hit->comm, sizeof(hit->comm));
	}
}

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	check(!sched_setaffinity(0, sizeof(cpus), &cpus), "CPU %d: %m", cpu);
}

static void fire_hits(int fd)
{
	for (int i = 0; i < HITS; i++) {
		const struct hit *hit = &hits[i];
		int length = sprintf(buffer, "%d %" PRIu64 " %lu %s", i, hit->number,
				     hit->readable ? (unsigned long)hit->text : 8, hit->text);

		if (i % (HITS / 2) == 0)
			move_to(!!i);
		prctl(PR_SET_NAME, hit->comm);
		check(pwrite(fd, buffer, length, 0) == length, "cannot fire: %m");
	}
}

/* tracefs's lines and our records both have the marks as text. */
static uint64_t hits_in_buffer(size_t length)
{
	const char *at = buffer, *end = buffer + length;
	uint64_t found = 0;

	while ((at = memmem(at, end - at, MARK, strlen(MARK)))) {
		at += strlen(MARK);
		found |= 1ULL << atoi(at);
	}
	return found;
}

static uint64_t kept_by_tracefs(int pipe)
{
	uint64_t found = 0;
	ssize_t got;

	while ((got = read(pipe, buffer, sizeof(buffer))) > 0)
		found |= hits_in_buffer(got);
	check(!got || errno == EAGAIN, "trace_pipe: %m");
	return found;
}

static uint64_t kept_by_us(void)
{
	int fd = open_event(NAME, O_RDONLY);
	uint64_t found = 0;

	for (__u32 ring = event_info(fd).nr_rings; ring--;) {
		struct persistent_read arg = {
			.size = sizeof(arg),
			.flags = PERSISTENT_READ_BEGIN,
			.ring = ring,
			.buf = (unsigned long)buffer,
			.buf_size = sizeof(buffer),
		};

		do {
			check(!ioctl(fd, PERSISTENT_IOC_READ, &arg), "cannot read: %m");
			found |= hits_in_buffer(arg.length);
			arg.flags = 0;
		} while (arg.more);
	}
	close(fd);
	return found;
}

static bool tracefs_takes(const char *filter)
{
	return !put_file(EVENT "filter", filter, strlen(filter));
}

static bool we_take(const char *filter)
{
	int length = sprintf(buffer, NAME " test_fields:test_fields filter=(%s) size=64K\n", filter);
	int error = put_file(PMU "/create", buffer, length);

	check(!error || error == EINVAL, "create: %s", strerror(error));
	return !error;
}

/* Returns whether the filter kept some hits, but not all. */
static bool compare_kept(int pipe)
{
	uint64_t theirs = kept_by_tracefs(pipe), ours = kept_by_us();

	for (int i = 0; i < HITS; i++)
		check(!((ours ^ theirs) >> i & 1),
		      "only %s kept hit %d: number %#" PRIx64 ", text '%s', comm '%s'%s",
		      ours >> i & 1 ? "we" : "tracefs", i, hits[i].number, hits[i].text,
		      hits[i].comm, hits[i].readable ? "" : ", unreadable");
	return ours && ours != (1ULL << HITS) - 1;
}

int main(int argc, char **argv)
{
	static struct text filter;
	unsigned long telling = 0;
	int fire, pipe;
	char *id;

	if (argc != 3 || chdir(argv[1]))
		errx(2, "usage: two-filters INSTANCE ROUNDS");
	fire = open("/sys/module/test_fields/parameters/hit", O_WRONLY);
	pipe = open("trace_pipe", O_RDONLY | O_NONBLOCK);
	check(fire >= 0 && pipe >= 0 && !put_file(EVENT "enable", "1", 1), "cannot start: %m");
	id = slurp(EVENT "id", NULL);
	type = atoi(id);
	free(id);
	is_modern = tracefs_takes("cpu & CPUS{0} && code.function == kfree");

	fuzz.input = &filter;
	while (next_round(atol(argv[2]), "agreed on", "refused by both")) {
		bool taken;

		choose_hits();
		text_set(&filter, "");
		add_expression(&filter, add_comparison);
		taken = tracefs_takes(filter.bytes);
		check(we_take(filter.bytes) == taken, "only %s refused", taken ? "we" : "tracefs");
		if (!taken) {
			fuzz.refused++;
			continue;
		}
		fire_hits(fire);
		telling += compare_kept(pipe);
		release(NAME);
		fuzz.accepted++;
	}
	check(telling > fuzz.accepted / 2, "only %lu filters told the hits apart", telling);
	return 0;
}
