// SPDX-License-Identifier: GPL-2.0
/*
 * Which rings perf record would map. It does not tell before it has, so this reads
 * the few options that decide it. What perf will reject anyway is passed over.
 */
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "create/perf_rings.h"
#include "create/room.h"
#include "machine/host.h"

/* Its short options that take the rest of the word or else the next, and only the rest. */
#define WITH_VALUE "eptrCcoFmGDujk"
#define MAYBE_WITH_VALUE "ISz"
/* About what perf itself takes while it starts. */
#define PERF_MEMORY (16 << 20)
#define MAX_PAGES (1ULL << 31)

struct request {
	u64 pages;		/* 0 for perf's default */
	u64 aux_pages;
	const char *cpus;
	const char *pids;
	const char *tids;
	const char *user;
	bool per_thread;
	bool both_ways;		/* some events are written forward, to rings of their own */
};

/* perf rounds a size or a number of pages up to a power of two. 0 if it takes neither. */
static u64 parse_pages(const char *text)
{
	static const char units[] = "BKMG";
	const u64 page = sysconf(_SC_PAGESIZE);
	char *end;
	u64 number = strtoull(text, &end, 10), pages = 1;

	if (*end && *end != ',') {
		const char *unit = strchr(units, *end);

		if (!unit || __builtin_mul_overflow(number, 1ULL << 10 * (unit - units), &number))
			return 0;
		number = number / page + !!(number % page);
	}
	if (number > MAX_PAGES)
		return 0;
	while (pages < number)
		pages *= 2;
	return pages;
}

static void take_option(struct request *request, char letter, const char *value)
{
	if (letter == 'm' && value && *value != ',')
		request->pages = parse_pages(value);
	if (letter == 'm' && value && strchr(value, ','))
		request->aux_pages = parse_pages(strchr(value, ',') + 1);
	else if (letter == 'C')
		request->cpus = value;
	else if (letter == 'p')
		request->pids = value;
	else if (letter == 't')
		request->tids = value;
	else if (letter == 'u')
		request->user = value;
}

/* perf takes any beginning of a name, and rejects one that fits two. */
static bool abbreviates(const char *word, const char *name)
{
	const size_t length = strcspn(word, "=");

	return length && !strncmp(word, name, length);
}

/* These two return whether @next was used up. */
static bool take_long(struct request *request, const char *word, const char *next)
{
	static const struct {
		const char *name;
		char letter;
	} names[] = {
		{ "mmap-pages", 'm' }, { "cpu", 'C' }, { "pid", 'p' }, { "tid", 't' }, { "uid", 'u' },
	};
	const char *negated = value_of(word, "no-"), *equals = strchr(word, '=');

	if (abbreviates(negated ?: word, "per-thread"))
		request->per_thread = !negated;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (abbreviates(word, names[i].name)) {
			take_option(request, names[i].letter, equals ? equals + 1 : next);
			return !equals;
		}
		if (negated && names[i].letter != 'm' && abbreviates(negated, names[i].name))
			take_option(request, names[i].letter, NULL);
	}
	return false;
}

static bool take_short(struct request *request, const char *word, const char *next)
{
	for (; *word && !strchr(MAYBE_WITH_VALUE, *word); word++) {
		if (strchr(WITH_VALUE, *word)) {
			take_option(request, *word, word[1] ? word + 1 : next);
			return !word[1];
		}
	}
	return false;
}

static void read_request(struct request *request, char *const *words, int count)
{
	for (int i = 0; i < count; i++)
		request->both_ways |= strstr(words[i], "no-overwrite") && strchr(words[i], '/');
	for (int i = 0; i < count && strcmp(words[i], "--"); i++) {
		const char *next = i + 1 < count ? words[i + 1] : "";

		if (value_of(words[i], "--"))
			i += take_long(request, words[i] + 2, next);
		else if (*words[i] == '-')
			i += take_short(request, words[i] + 1, next);
	}
}

/* The most that fits perf_event_mlock_kb with its header page. */
static u64 default_pages(void)
{
	char *text = read_file(AT_FDCWD, "/proc/sys/kernel/perf_event_mlock_kb", NULL);
	const u64 allowed = ((text ? strtoull(text, NULL, 10) : 516) << 10) / sysconf(_SC_PAGESIZE);
	u64 pages = 1;

	while (pages * 2 < allowed && pages < MAX_PAGES)
		pages *= 2;
	free(text);
	return pages;
}

/* The threads of a process, or of "[0-9]*"; only those of @user, unless that is NULL. */
static u64 count_threads(const char *pid, const uid_t *user)
{
	char *pattern = xasprintf("/proc/%s/task/[0-9]*", pid);
	glob_t found = {};
	u64 count = 0;

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct stat status;

		count += !user || (!stat(found.gl_pathv[i], &status) && status.st_uid == *user);
	}
	globfree(&found);
	free(pattern);
	return count;
}

/* A static program cannot ask the name service, so it knows only local names. */
static bool find_user(const char *name, uid_t *user)
{
	FILE *users = fopen("/etc/passwd", "re");
	const struct passwd *entry = NULL;
	char *end;

	/* cppcheck-suppress fgetpwentCalled */
	while (users && (entry = fgetpwent(users)) && strcmp(entry->pw_name, name))
		;
	*user = strtoul(name, &end, 10);
	if (entry)
		*user = entry->pw_uid;
	if (users)
		fclose(users);
	return entry || !*end;
}

/* -p wins over -t, and that over -u. */
static u64 count_targets(const struct request *request)
{
	const char *list = request->pids ?: request->tids;
	u64 count = 0;
	uid_t user;

	if (!list)
		return count_threads("[0-9]*", find_user(request->user, &user) ? &user : NULL);
	for (; *list; list += strspn(list, ",")) {
		char pid[16];

		snprintf(pid, sizeof(pid), "%d", atoi(list));
		count += request->pids ? count_threads(pid, NULL) : 1;
		list += strcspn(list, ",");
	}
	return count;
}

/* Frees @list. */
static u64 count_cpus(struct cpulist *list)
{
	u64 count = 0;

	for (int cpu = 0; list && cpu < CPULIST_MAX; cpu++)
		count += list->has[cpu];
	free(list);
	return count;
}

/* From 6.7 on, perf follows processes on every CPU whatever -C says, and maps a ring for each. */
static bool maps_every_cpu(void)
{
	FILE *perf = popen("perf --version", "r");
	unsigned int major, minor;
	const bool known = perf && fscanf(perf, "perf version %u.%u", &major, &minor) == 2;

	if (perf)
		pclose(perf);
	return !known || major > 6 || (major == 6 && minor >= 7);
}

void check_perf_rings(char *const *words, int count)
{
	struct demand demand = { .passing = PERF_MEMORY };
	const u64 page = sysconf(_SC_PAGESIZE);
	struct request request = {};
	u64 places, each;
	bool has_tasks;

	read_request(&request, words, count);
	has_tasks = request.pids || request.tids || request.user;
	places = has_tasks && request.per_thread ? count_targets(&request) :
						   count_cpus(host_cpus("online"));
	each = request.both_ways ? 2 : 1;
	demand.ring_size = (request.pages ?: default_pages()) * page;
	demand.rings = places * each;
	demand.other = places * request.aux_pages * page;

	/* Asking perf takes a while, so only if the answer matters. */
	if (!has_tasks && request.cpus && !room_for(&demand) && !maps_every_cpu()) {
		const u64 named = count_cpus(cpulist_parse(request.cpus));

		if (named)
			places = named;
		demand.rings = places * each;
		demand.other = places * request.aux_pages * page;
	}
	need_room(&demand);
}
