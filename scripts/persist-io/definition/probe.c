// SPDX-License-Identifier: GPL-2.0
/* The words of probes, taken apart and put together. docs/api/probes.md has their syntax. */
#include <stdlib.h>

#include "definition/probe.h"
#include "definition/words.h"

static const char *kind_of(const char *source)
{
	static const char *const kinds[] = { "kprobe:", "kretprobe:", "uprobe:", "uretprobe:" };

	return key_among(source, kinds, ARRAY_SIZE(kinds));
}

bool is_probe(const char *source)
{
	return kind_of(source);
}

/* A quoted path may hold brackets. */
static const char *find_arguments(const char *source)
{
	bool quoted = false;

	for (; *source && (quoted || *source != '('); source++)
		quoted ^= *source == '"';
	return source;
}

static char *copy(const char *start, const char *end)
{
	return xasprintf("%.*s", (int)(end - start), start);
}

bool probe_parse(struct probe *probe, const char *source)
{
	const char *start, *colon;
	char *at;

	*probe = (struct probe){ .kind = kind_of(source), .arguments = find_arguments(source) };
	if (!probe->kind)
		return false;
	start = source + strlen(probe->kind);
	if (*probe->kind == 'k') {
		probe->place = copy(start, probe->arguments);
		return true;
	}
	colon = memrchr(start, ':', probe->arguments - start);
	if (!colon || colon == start || colon + 1 == probe->arguments ||
	    memchr(colon, '"', probe->arguments - colon))
		return false;
	probe->path = unquote(copy(start, colon));
	probe->place = copy(colon + 1, probe->arguments);
	at = strrchr(probe->place, '@');
	if (at && !strncasecmp(at, "@0x", strlen("@0x"))) {
		*at = '\0';
		probe->offset = xstrdup(at + 1);
	}
	return true;
}

void probe_free(struct probe *probe)
{
	free(probe->path);
	free(probe->place);
	free(probe->offset);
}

bool is_uprobe(const char *source)
{
	struct probe probe;

	if (*source != 'u' || !probe_parse(&probe, source))
		return false;
	probe_free(&probe);
	return true;
}

char *probe_spell(const struct probe *probe)
{
	struct buf out = {};

	buf_str(&out, probe->kind);
	if (probe->path) {
		add_path(&out, probe->path);
		buf_char(&out, ':');
	}
	buf_printf(&out, "%s%s%s%s", probe->place, probe->offset ? "@" : "", probe->offset ?: "",
		   probe->arguments);
	buf_string(&out);
	return out.data;
}

static char *shorten(const char *source, bool keep_arguments)
{
	struct probe probe;
	char *word;

	if (!probe_parse(&probe, source))
		return xstrdup(source);
	free(probe.offset);
	probe.offset = NULL;
	if (!keep_arguments)
		probe.arguments = "";
	word = probe_spell(&probe);
	probe_free(&probe);
	return word;
}

char *source_without_offset(const char *source)
{
	return shorten(source, true);
}

char *source_name(const char *source)
{
	return shorten(source, false);
}

static char *copy_arguments(const char *source)
{
	const char *start = find_arguments(source), *end = strrchr(start, ')');

	return end ? copy(start + 1, end) : xstrdup(start);
}

bool same_arguments(const char *a, const char *b)
{
	char *of_a = copy_arguments(a), *of_b = copy_arguments(b), *rest_a = of_a, *rest_b = of_b;
	bool same;

	do {
		a = next_word(&rest_a);
		b = next_word(&rest_b);
	} while (a && b && !strcmp(a, b));
	same = !a && !b;
	free(of_a);
	free(of_b);
	return same;
}
