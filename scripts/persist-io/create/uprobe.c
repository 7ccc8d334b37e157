// SPDX-License-Identifier: GPL-2.0
/* What the module cannot do for a uprobe: find its file from our folder, and its function there. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/refusal.h"
#include "create/uprobe.h"
#include "definition/probe.h"
#include "machine/host.h"
#include "symbols/lookup.h"

#define PLACES_SHOWN 8

/* The last part stays: a link such as libc.so.6 outlasts the file that it leads to. */
static void make_absolute(struct probe *probe)
{
	const char *slash = strrchr(probe->path, '/');
	char *given, *folder;

	if (*probe->path == '/')
		return;
	given = slash ? xasprintf("%.*s", (int)(slash - probe->path), probe->path) : xstrdup(".");
	folder = realpath(given, NULL);
	free(given);
	if (!folder)
		return;
	given = probe->path;
	probe->path = xasprintf("%s/%s", folder[1] ? folder : "", slash ? slash + 1 : given);
	free(given);
	free(folder);
}

static void __noreturn refuse_ambiguous(const char *source, const struct buf *places)
{
	const size_t count = places->length / sizeof(u64);
	struct buf list = {};

	for (size_t i = 0; i < count && i < PLACES_SHOWN; i++)
		buf_printf(&list, " 0x%llx", load_u64(places->data + i * sizeof(u64)));
	refuse(EXPLAINED, source,
	       "the name is ambiguous: %zu functions have it; in its place give one of the offsets%s%s",
	       count, buf_string(&list), count > PLACES_SHOWN ? " ..." : "");
}

static u64 find_function(const char *source, const struct probe *probe)
{
	struct machine *machine = host_machine();
	struct stat status;
	const int fd = machine->ops->open_file(machine, probe->path, &status);
	struct binary *binary;
	struct lookup found;
	u64 place;

	if (fd < 0 && errno == ENOEXEC)
		refuse(EXPLAINED, source, "%s is not a regular file", probe->path);
	if (fd < 0)
		refuse(errno == ENOENT ? ENOENT : EXPLAINED, source, "cannot open %s: %m", probe->path);
	binary = binary_load(machine, fd, "", realpath(probe->path, NULL) ?: probe->path);
	found = binary_lookup(binary, probe->place);
	binary_free(binary);
	close(fd);

	if (!found.is_elf)
		refuse(EXPLAINED, source, "the file is not an ELF program or library");
	if (found.is_indirect)
		refuse(EXPLAINED, source,
		       "the function is an IFUNC, which only chooses the code that runs; probe one of its variants");
	if (found.places.length > sizeof(place))
		refuse_ambiguous(source, &found.places);
	if (!found.places.length)
		refuse(ENOENT, source, "the file has no such function%s",
		       found.is_imported ? ", but takes it from a library" :
		       found.is_data ? ", only data of that name" :
		       found.has_symtab ? "" : " among those it exports, and no other symbols");
	place = load_u64(found.places.data);
	buf_free(&found.places);
	return place;
}

char *source_resolve(const char *source)
{
	struct probe probe;
	char *word;

	if (!is_uprobe(source))
		return xstrdup(source);
	probe_parse(&probe, source);
	/* It may be the module's own word, by which it knows a probe that it has. */
	if (*probe.path == '/' && (probe.offset || isdigit((u8)*probe.place))) {
		probe_free(&probe);
		return xstrdup(source);
	}
	make_absolute(&probe);
	if (*probe.path != '/')
		refuse(ENOENT, source, "cannot find the folder of %s", probe.path);
	if (strpbrk(probe.path, "\"\n"))
		refuse(EXPLAINED, source, "a path cannot hold '\"' or a newline, as %s does", probe.path);
	if (!probe.offset && !isdigit((u8)*probe.place))
		probe.offset = xasprintf("0x%llx", find_function(source, &probe));
	word = probe_spell(&probe);
	probe_free(&probe);
	return word;
}

char *source_identity(const char *source)
{
	struct probe probe;
	char *word, *name;

	if (!is_uprobe(source))
		return source_name(source);
	probe_parse(&probe, source);
	make_absolute(&probe);
	word = probe_spell(&probe);
	name = source_name(word);
	free(word);
	probe_free(&probe);
	return name;
}

bool uprobe_has_offset(const char *source)
{
	struct probe probe;
	bool has;

	if (!is_uprobe(source) || !probe_parse(&probe, source))
		return false;
	has = probe.offset || isdigit((u8)*probe.place);
	probe_free(&probe);
	return has;
}

static u64 offset_of(const struct probe *probe)
{
	return strtoull(probe->offset ?: probe->place, NULL, 16);
}

bool uprobe_gives_place(const char *source, const char *shown)
{
	struct probe given, present;
	bool same;

	if (!uprobe_has_offset(source) || !probe_parse(&present, shown))
		return false;
	probe_parse(&given, source);
	make_absolute(&given);
	same = !strcmp(given.path, present.path) && offset_of(&given) == offset_of(&present);
	probe_free(&given);
	probe_free(&present);
	return same;
}

struct recheck {
	struct probe probe;
	bool moved;
};

static void recheck(void *context)
{
	struct recheck *check = context;

	check->moved = find_function("", &check->probe) != strtoull(check->probe.offset, NULL, 16);
}

bool uprobe_has_moved(const char *shown)
{
	struct recheck check = {};
	struct refusal why;

	if (!probe_parse(&check.probe, shown))
		return false;
	/* A file that has gone may still be running. */
	if (check.probe.offset)
		attempt(recheck, &check, &why);
	probe_free(&check.probe);
	return check.moved;
}

/*
 * The module does not say which file it holds, and a file's times prove nothing. But the kernel
 * puts a breakpoint into each new mapping of a probed file, so that differs from what is read.
 */
static bool lacks_breakpoint(const char *path, u64 offset)
{
	struct machine *machine = host_machine();
	const size_t page = sysconf(_SC_PAGESIZE), within = offset % page;
	struct stat status;
	const int fd = machine->ops->open_file(machine, path, &status);
	char plain[4], *mapped;
	ssize_t length;
	bool lacks;

	if (fd < 0)
		return false;
	length = pread(fd, plain, page - within < sizeof(plain) ? page - within : sizeof(plain), offset);
	mapped = mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset - within);
	close(fd);
	if (mapped == MAP_FAILED)
		return false;
	lacks = length >= 0 && !memcmp(mapped + within, plain, length);
	munmap(mapped, page);
	return lacks;
}

bool uprobe_is_astray(const char *shown)
{
	/* Once apply has renewed one event's probe, its breakpoint would vouch for the next one's. */
	static struct buf bare;
	struct probe probe;
	char *place;
	u64 offset;
	bool astray;

	if (!is_uprobe(shown) || !probe_parse(&probe, shown))
		return false;
	offset = offset_of(&probe);
	place = xasprintf("\n%llx %s\n", offset, probe.path);
	astray = strstr(buf_string(&bare), place);
	if (!astray && lacks_breakpoint(probe.path, offset)) {
		buf_str(&bare, place);
		astray = true;
	}
	free(place);
	probe_free(&probe);
	return astray;
}
