// SPDX-License-Identifier: GPL-2.0
/*
 * like-ftrace TRACE TEXT JSON
 *
 * Compare each record that 'show' gave as TEXT, and again as JSON, with ftrace's line for the
 * same hit in TRACE. That needs trace_clock=boot, and the option noirq-info.
 * Prints "SOURCE SAME NUMBERED RAW WRONG" for each source, and examples of the wrong on stderr.
 * A record is "numbered" if it differs only by numbers in the place of names, and "raw" if it
 * has just the fields of its JSON. Pointers are not compared: ftrace hashes them, and when told
 * not to, that of 6.1 drops strings.
 */
#define _GNU_SOURCE
#include <ctype.h>
#include <err.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CPUS 8
/* Interrupts come between the two records of a hit, so the nearest in time may be another's. */
#define NEIGHBOURS 8

enum verdict { SAME, NUMBERED, RAW, WRONG };

struct hit {
	double time;
	char *text;
};

struct tracepoint {
	char *name;
	char *source;
	struct hit *hits[MAX_CPUS];
	long count[MAX_CPUS];
	long next[MAX_CPUS];
	long verdicts[WRONG + 1];
};

static void *tracepoints;

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static struct tracepoint *tracepoint_named(char *name)
{
	struct tracepoint **found = tfind(&name, &tracepoints, compare_names), *new;

	if (found)
		return *found;
	new = calloc(1, sizeof(*new));
	new->name = strdup(name);
	tsearch(new, &tracepoints, compare_names);
	return new;
}

/* Both have "[CPU] ... TIME: NAME: TEXT". Gives the name. */
static char *parse_line(char *line, int *cpu, struct hit *hit)
{
	char *at = strstr(line, " [00"), *name = at ? strstr(at, ": ") : NULL, *end;

	if (!name)
		return NULL;
	*cpu = atoi(at + 2) % MAX_CPUS;
	hit->time = atof(memrchr(at, ' ', name - at));
	name += 2;
	end = name + strcspn(name, "\n ");
	hit->text = *end ? end + 1 : end;
	end[-1] = '\0';
	return name;
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '-';
}

/* The next word, without what the two are known to spell differently. False at the end. */
static bool next_word(const char **at, char *word, size_t room, bool *is_hex)
{
	size_t length = 0;

	while (**at && !is_in_word(**at)) {
		/* show escapes control characters. */
		*at += **at == '\\' && (*at)[1] ? 2 : 1;
	}
	*is_hex = !strncmp(*at, "0x", 2);
	if (*is_hex)
		*at += 2;
	while (**at == '0' && is_in_word((*at)[1]))
		++*at;
	for (; is_in_word(**at); ++*at)
		if (length < room - 1)
			word[length++] = **at;
	word[length] = '\0';
	if (!strcmp(word, "nil"))
		strcpy(word, "0");
	return length;
}

/* What show puts after the fields. */
static bool is_addition(const char *word)
{
	return !strcmp(word, "syscall") || !strcmp(word, "error") || !strcmp(word, "signal") ||
	       !strcmp(word, "period");
}

/* Whether the word that ends at @end is a hashed pointer. */
static bool is_hashed(const char *start, const char *end)
{
	return (end - start >= 16 && !strncmp(end - 16, "00000000", 8)) ||
	       (end - start >= 14 && !strncmp(end - 14, "____ptrval____", 14));
}

static enum verdict compare(const char *ours, const char *theirs, bool is_json)
{
	enum verdict verdict = is_json ? RAW : SAME;
	char our[256], their[256];
	bool is_hex, is_their_hex;

	/* show leaves out the address of a page, which only the kernel can work out. */
	if (!strncmp(theirs, "page=", 5) && strncmp(ours, "page=", 5) && strchr(theirs, ' '))
		theirs = strchr(theirs, ' ');
	for (;;) {
		bool has_more = next_word(&ours, our, sizeof(our), &is_hex);
		const char *start = theirs;

		if (!next_word(&theirs, their, sizeof(their), &is_their_hex))
			return !has_more || is_addition(our) ? verdict : WRONG;
		if (!is_json && is_hex && !is_their_hex && is_hashed(start, theirs))
			continue;
		if (is_json && is_hex)
			sprintf(our, "%llu", strtoull(our, NULL, 16));
		/* Older versions of libtraceevent print arrays in decimal. */
		if (is_their_hex && !is_hex && strcmp(our, their))
			sprintf(their, "%llu", strtoull(their, NULL, 16));
		if (strcmp(our, their)) {
			if (is_json || !is_hex || strlen(our) > 4 ||
			    !isalpha((unsigned char)*their))
				return WRONG;
			verdict = NUMBERED;
			while (*theirs == '|')
				next_word(&theirs, their, sizeof(their), &is_their_hex);
		}
		/* ftrace adds the size and the module of a function. */
		if (!strncmp(theirs, "/0x", 3) && *ours != '/')
			theirs += strspn(theirs, "/0123456789abcdefx");
		if (!strncmp(theirs, " [", 2) && strncmp(ours, " [", 2) && strchr(theirs, ']') &&
		    islower((unsigned char)theirs[2]))
			theirs = strchr(theirs, ']');
	}
}

static void judge(char *source, int cpu, const struct hit *hit, char *json)
{
	struct tracepoint *tracepoint = tracepoint_named(strchr(source, ':') + 1);
	long *next = &tracepoint->next[cpu], count = tracepoint->count[cpu];
	const struct hit *hits = tracepoint->hits[cpu];
	char *fields = strstr(json, "\"fields\":{");
	enum verdict best = WRONG;

	if (!tracepoint->source)
		tracepoint->source = strdup(source);
	while (*next + 1 < count &&
	       hits[*next + 1].time - hit->time < hit->time - hits[*next].time + 1e-7)
		++*next;
	for (long i = *next - NEIGHBOURS; i <= *next + NEIGHBOURS && best != SAME; i++) {
		enum verdict verdict = i < 0 || i >= count ? WRONG :
				       compare(hit->text, hits[i].text, false);

		if (verdict < best)
			best = verdict;
	}
	if (best == WRONG && fields) {
		*strchrnul(fields, '}') = '\0';
		best = compare(hit->text, strchr(fields, '{'), true);
	}
	if (++tracepoint->verdicts[best] <= 2 && best == WRONG)
		fprintf(stderr, "%s\n  show:   %s  ftrace: %s", source, hit->text,
			count ? hits[*next].text : "nothing\n");
}

static void print(const void *node, VISIT visit, int depth)
{
	const struct tracepoint *tracepoint = *(struct tracepoint *const *)node;
	const long *verdicts = tracepoint->verdicts;

	(void)depth;
	if ((visit == postorder || visit == leaf) && tracepoint->source)
		printf("%s %ld %ld %ld %ld\n", tracepoint->source, verdicts[SAME],
		       verdicts[NUMBERED], verdicts[RAW], verdicts[WRONG]);
}

static FILE *open_input(const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(1, "%s", path);
	return file;
}

int main(int argc, char **argv)
{
	char *line = NULL, *object = NULL, *name;
	size_t room = 0, object_room = 0;
	FILE *trace, *text, *json;
	struct hit hit;
	int cpu;

	if (argc != 4)
		errx(2, "usage: like-ftrace TRACE TEXT JSON");
	trace = open_input(argv[1]);
	text = open_input(argv[2]);
	json = open_input(argv[3]);
	while (getline(&line, &room, trace) > 0) {
		struct tracepoint *tracepoint;
		long count;

		name = parse_line(line, &cpu, &hit);
		if (!name)
			continue;
		tracepoint = tracepoint_named(name);
		count = tracepoint->count[cpu]++;
		if (!(count & (count - 1)))
			tracepoint->hits[cpu] = reallocarray(tracepoint->hits[cpu], 2 * count + 1,
							     sizeof(hit));
		tracepoint->hits[cpu][count] = (struct hit){ hit.time, strdup(hit.text) };
	}
	while (getline(&line, &room, text) > 0 && getline(&object, &object_room, json) > 0) {
		name = parse_line(line, &cpu, &hit);
		if (name && strchr(name, ':'))
			judge(name, cpu, &hit, object);
	}
	twalk(tracepoints, print);
	return 0;
}
