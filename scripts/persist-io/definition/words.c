// SPDX-License-Identifier: GPL-2.0
/* Where lines and words end. */
#include "definition/words.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* Commas between a PMU's slashes are part of the word. A breakpoint's slash has no mate. */
static size_t word_length(const char *text, const char *separators)
{
	const size_t plain = strcspn(text, separators), pmu = strcspn(text, "/=");
	const char *mate;

	if (pmu >= plain || text[pmu] != '/' || !strncmp(text, "mem:", strlen("mem:")))
		return plain;
	mate = text + pmu + 1 + strcspn(text + pmu + 1, "/ \t\r\n");
	return *mate == '/' ? mate - text + strcspn(mate, separators) : plain;
}

static char *cut(char **rest, const char *separators)
{
	char *word = *rest, *end;

	if (!word)
		return NULL;
	end = word + word_length(word, separators);
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return word;
}

char *next_word(char **rest)
{
	char *word;

	do {
		word = cut(rest, SEPARATORS);
	} while (word && !*word);
	return word;
}

char *next_listed(char **rest)
{
	return cut(rest, ",");
}

/* Not only on the first line: files get joined. */
static char *skip_byte_order_mark(char *line)
{
	static const char *const marks[] = { "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (!strncmp(line, marks[i], strlen(marks[i])))
			return line + strlen(marks[i]);
	return line;
}

/* Text that is copied from a web page has them, and nobody can see the difference. */
static char *blank_no_break_spaces(char *line)
{
	for (char *at = line; (at = strstr(at, NO_BREAK_SPACE));)
		memset(at, ' ', strlen(NO_BREAK_SPACE));
	return line;
}

/* LF, CRLF and CR each end a line. The words are ASCII, so without its NULs UTF-16 is too. */
char *lines_next(struct lines *lines)
{
	int c;

	lines->text.length = 0;
	while ((c = getc(lines->file)) != EOF) {
		const bool ends_crlf = c == '\n' && lines->after_cr;

		if (!c)
			continue;
		lines->after_cr = c == '\r';
		if (ends_crlf)
			continue;
		if (c == '\r' || c == '\n')
			break;
		buf_char(&lines->text, c);
	}
	if (c == EOF && (!lines->text.length || ferror(lines->file)))
		return NULL;
	lines->number++;
	buf_string(&lines->text);
	return blank_no_break_spaces(skip_byte_order_mark(lines->text.data));
}
