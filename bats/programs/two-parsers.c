// SPDX-License-Identifier: GPL-2.0
/*
 * two-parsers ROUNDS TRACEPOINT ID
 *
 * Give the same random definitions to the module and to 'persist-io parse'. They must
 * refuse the same ones, and make the same of the rest. ID is that of the TRACEPOINT.
 *
 * Each source is one that any machine can record, or none can: whether perf can is
 * no question for a parser. Likewise each filter in brackets is one that any source takes.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/fuzz.h"

/* Definitions in a round, for which persist-io runs once. */
#define BATCH 250
#define ONE_OF(...) pick((const char *const[]){ __VA_ARGS__ }, \
			 COUNT_OF(((const char *const[]){ __VA_ARGS__ })))

static const char *tracepoint, *tracepoint_id;
static struct text line;
/* A source or a trigger has been added to it. */
static bool has_mention;

static const char *pick(const char *const *choices, size_t count)
{
	return choices[below(count)];
}

static void __attribute__((format(printf, 1, 2))) add(const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	text_add(&line, text);
}

/* Rare enough that most definitions have one fault or none, so that no fault hides another. */
static bool goes_wrong(void)
{
	return one_in(9);
}

static void add_separator(void)
{
	add("%s", one_in(150) ? ONE_OF("\n", ";", "\v", "") :
		  one_in(2) ? " " : ONE_OF(",", "\t", "\r", " , ", ",,"));
}

static void add_name(void)
{
	if (one_in(12))
		add("n%0*d", (one_in(2) ? 49 : 61) + (int)below(3), 0);
	else if (goes_wrong())
		add("%s", ONE_OF("1a", "_a", "-a", "a.b", "a/b", "a:b", "a=b", "\xe9", "a\xe9", "#a",
				 "cs", "CPU", "Cycles", "llc-loads", "config3", "time", "no-inherit",
				 "duration_time", "period", "node-prefetch-misses", ""));
	else
		add("%s", ONE_OF("a", "Z9", "a-b_c", "cpus", "disabled", "warn", "a--late1", "cs2"));
}

static void add_tracepoint(void)
{
	if (one_in(3))
		add("%s:%s", ONE_OF("2", "0x2", "02", "+2"), tracepoint_id);
	else
		add("%s", tracepoint);
}

static void add_duration(void)
{
	if (goes_wrong()) {
		add("%s", ONE_OF("", "5", "s", ".5s", "5.s", "1.2.3s", "+5s", "-5s", "5S", "5sec",
				 "1m30s", "1d", "0x10s", "1e3s", "1.000000000001h", "61m", "3601s",
				 "3600000000001ns", "18446744073709551617ns", "5124095576030432h"));
	} else if (one_in(3)) {
		add("%s", ONE_OF("0s", "0.0000000009s", "0.9ns", "1h", "60m", "3600000000000ns",
				 "0.5s", "500ms", "0500000us", "1.0000000000009h"));
	} else {
		add("%u", (unsigned int)below(70));
		for (unsigned int i = 0, digits = one_in(2) ? below(15) : 0; i < digits; i++)
			add("%s%u", i ? "" : ".", (unsigned int)below(10));
		add("%s", ONE_OF("ns", "us", "ms", "s", "m", "h"));
	}
}

/* Often the same one twice, in two spellings. */
static void add_wait(void)
{
	if (one_in(2)) {
		add("slow-runq:%s", ONE_OF("90s", "1.5m", "090000ms"));
		return;
	}
	add("slow-%s", goes_wrong() ? ONE_OF("", "runq", "Runq:", "disk:", ":", "runq::", "x/y/") :
				      ONE_OF("runq:", "io:", "syscall:"));
	add_duration();
}

static void add_source(void)
{
	has_mention = true;
	if (goes_wrong())
		add("%s", ONE_OF("css", "no:such", "sched:", ":", "1:", ":3", "1:3x", "1:-3", "1:3:4",
				 "0x:3", "+0x1:3", "1:+0x3", "4294967297:3", "1:18446744073709551616",
				 "18446744073709551617:3", "7", "?cs", "@sched", "sched:*", "mem:x",
				 "a/b,cs/", "warn", "!callchain", "Callchain", "#", "software/",
				 "software//", "software/config=3/u", "software/config=3 cs/", "cs(",
				 "cs)", "cs(a b)", "\"cs\"", "cs\""));
	else if (one_in(10))
		add("software/%s/", ONE_OF("config=3", "config=0x2,config1=0", "config1=1,config=3"));
	else if (one_in(15))
		add_wait();
	else if (one_in(20))
		add("1:%0*d", 252 + (int)below(4), 3);
	else if (one_in(12))
		add_tracepoint();
	else
		add("%s", ONE_OF("cs", "CS", "context-switches", "1:3", "0X1:0x03", "+1:+3", "01:010",
				 "faults", "page-faults", "dummy", "migrations", "alignment-faults",
				 "Emulation-Faults", "major-faults", "1:0x6"));
}

static void add_number(void)
{
	add("%s%s", one_in(6) ? ONE_OF("0", "000", "+") : "",
	    ONE_OF("1", "2", "3", "10", "64", "997", "1000", "1023", "1024", "1025"));
}

static void add_odd_number(void)
{
	add("%s", ONE_OF("", "0", "-1", "++1", "0x10", "1.5", "1e3", "100000", "100001", "1048577",
			 "1073741824", "1073741825", "17179869184", "18014398509481985",
			 "9223372036854775807", "9223372036854775808", "18446744073709551615",
			 "18446744073709551617", "99999999999999999999999"));
}

static void add_size(void)
{
	add("size=");
	(goes_wrong() ? add_odd_number : add_number)();
	if (goes_wrong())
		add("%s", ONE_OF("T", "TiB", "P", "iB", "Ki", "KK", "BB", "KiBs", "x", "K1"));
	else if (one_in(4))
		add("%s", ONE_OF("M", "m", "MB", "MiB", "mib", "G", "g", "GB", "GiB"));
	else
		add("%s", ONE_OF("", "B", "b", "K", "k", "KB", "kb", "KiB", "KIB"));
}

static void add_cpus(void)
{
	add("cpus=");
	for (;;) {
		if (goes_wrong())
			add("%s", ONE_OF("", "-", "1-", "-1", "1-0", "0-1-1", "0x1", "1x", "77", "0-77",
					 "8192", "4294967296", "0-4294967295", "all", "0-1:1/2"));
		else if (one_in(10))
			add("%0*d", 22 + (int)below(3), 1);
		else
			add("%s", ONE_OF("0", "1", "2", "0-1", "1-2", "1-1", "01", "+1", "0-+1"));
		if (one_in(2))
			return;
		add_separator();
	}
}

/* The two parsers may order a source's filters differently if a leading one is repeated. */
static void add_filter(void)
{
	add("filter=");
	if (goes_wrong())
		add("%s", ONE_OF("", "1", "()", "( )", "(", "(cpu == 0", "cpu==0", "(cpu==0))",
				 "(cpu==0)||(cpu==1)", "(cpu==0)x", "(comm == \")", "(comm == ')",
				 "\"(cpu==0)\""));
	else if (!has_mention)
		add("%s", ONE_OF("(cpu != 7)", "(comm != \"),(\")"));
	else
		add("%s", ONE_OF("(cpu == 0)", "(cpu==0)", "((cpu < 2) && !(common_pid == 1))",
				 "(comm ~ \"a, *#)\")", "(comm == '\"(')", "(comm == \"'/\")"));
}

static void add_scope(void)
{
	if (one_in(3))
		add("pid=%s", goes_wrong() ? ONE_OF("", "0", "-1", "1x", "0x1", "4194305", "4294967297") :
					     ONE_OF("1", "01", "+1"));
	else
		add("cgroup=%s", goes_wrong() ? ONE_OF("", "\"\"", ".", "a/../b", "a/.", "\"a", "a\"b\"",
						       "\"a\"\"b\"", "a(") :
						ONE_OF("a", "/a/", "//a//b", "/", "...", "a=b", "a#", "a)",
						       "\"a\"", "\"a b,(c\"", "a(b c)", "a'"));
}

static void add_trigger(void)
{
	has_mention = true;
	add("%s", ONE_OF("freeze_on=", "snapshot_on="));
	if (goes_wrong())
		add("%s", ONE_OF("", "cs", "1:3", "WARN", "no:such", "sched:*", "a/b/", "warn=1"));
	else if (one_in(3))
		add_wait();
	else if (one_in(3))
		add("%s", ONE_OF("warn", "error_report:error_report_end"));
	else
		add_tracepoint();
}

static void add_word(void)
{
	const unsigned int kind = below(34);

	if (kind >= 32) {
		add("after=");
		add_duration();
	} else if (kind >= 31) {
		add("snapshots=%s", goes_wrong() ? ONE_OF("", "0", "65", "2x", "0x2", "4294967298") :
						   ONE_OF("1", "2", "02", "+3", "64"));
	} else if (kind >= 27) {
		add_trigger();
	} else if (kind >= 25) {
		add_scope();
	} else if (kind >= 20) {
		add_filter();
	} else if (kind < 4) {
		add_source();
	} else if (kind < 8) {
		add_size();
	} else if (kind < 11) {
		add_cpus();
	} else if (kind < 14) {
		add("mode=%s", goes_wrong() ? ONE_OF("", "Keep", "kee", "keeps") :
					      ONE_OF("overwrite", "keep", "count"));
	} else if (kind < 17) {
		add("%s", ONE_OF("period=", "freq="));
		(one_in(4) ? add_odd_number : add_number)();
	} else if (kind < 18) {
		add_trigger();
	} else {
		add("%s", goes_wrong() ? ONE_OF("=", "Size=4K", "size", "callchain=1", "Pid=1",
						"filter", "cgroups=a/b", "survive=1", "?survive") :
					 ONE_OF("callchain", "survive", "disabled"));
	}
}

static char *make_definition(void)
{
	const unsigned int count = below(5), source_at = one_in(15) ? count : below(count + 1);

	text_set(&line, one_in(10) ? ONE_OF(" ", ",", "\n") : "");
	has_mention = false;
	add_name();
	for (unsigned int i = 0; i <= count; i++) {
		const size_t start = line.length;

		add_separator();
		(i == source_at && !one_in(15) ? add_source : add_word)();
		if (one_in(8))
			add("%s", line.bytes + start);
	}
	add("%s", one_in(5) ? ONE_OF("\t\n", ",\n", "\r\n", "\n\n") : "\n");
	return strdup(line.bytes);
}

static bool lacks_memory(int error)
{
	return error == ENOMEM || error == ENXIO || error == ENOBUFS;
}

/* Returns false if the module got past parsing, but had no room for the rings. */
static bool compare(const char *text, const char *ours)
{
	const int control = open("/dev/persistent-control", O_WRONLY);
	struct persistent_refusal why = { .size = sizeof(why) };
	const bool we_refuse = !strncmp(ours, "refused: ", strlen("refused: "));
	int error;

	text_set(&line, text);
	check(control >= 0, "cannot open the control device");
	error = write_all(control, text, strlen(text));
	if (error) {
		check(!ioctl(control, PERSISTENT_IOC_REFUSAL, &why), "the module gives no reason");
		/* The module asks for memory before it looks at the name of a snapshot. */
		check(we_refuse == !lacks_memory(error) || strstr(ours, "--snapN"),
		      "the module: %s: %s\npersist-io: %s", why.word, why.cause, ours);
	} else {
		char path[256], *theirs;

		check(!we_refuse, "the module accepts it\npersist-io: %s", ours);
		snprintf(path, sizeof(path), PMU "/instances/%.*s/definition", (int)strcspn(ours, " "),
			 ours);
		theirs = slurp(path, NULL);
		*strchrnul(theirs, '\n') = '\0';
		check(!strcmp(theirs, ours), "the module: %s\npersist-io: %s", theirs, ours);
		free(theirs);
	}
	close(control);
	fuzz.accepted += !error;
	fuzz.refused += we_refuse;
	return !lacks_memory(error);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: two-parsers ROUNDS TRACEPOINT ID");
	tracepoint = argv[2];
	tracepoint_id = argv[3];
	fuzz.input = &line;
	while (next_round(atol(argv[1]), "the same", "refused by both")) {
		const char *command[BATCH + 3] = { "persist-io", "parse" };
		unsigned int judged = 0;
		char *answers;

		for (int i = 0; i < BATCH; i++)
			command[i + 2] = make_definition();
		check(!run(command), "persist-io failed: %s", said.err);
		answers = said.out;
		for (int i = 0; i < BATCH; i++) {
			const char *ours = take_word(&answers, "\n");

			check(ours, "persist-io has no answer to definition %d", i);
			judged += compare(command[i + 2], ours);
			free((char *)command[i + 2]);
		}
		check(judged > BATCH * 9 / 10, "too many lacked the memory to show their meaning");
	}
	check(fuzz.accepted > fuzz.refused / 8 && fuzz.refused > fuzz.accepted / 8,
	      "the definitions are too one-sided to show much");
	return 0;
}
