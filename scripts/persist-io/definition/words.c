// SPDX-License-Identifier: GPL-2.0
/* Where lines and words end. */
#include "definition/words.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* Commas between a PMU's slashes are part of the word. A breakpoint's slash has no mate. */
static size_t word_length(const char *text, const char *separators)
{
	const size_t plain = strcspn(text, separators);
	const char *slash = memchr(text, '/', plain), *mate;

	if (!slash || memchr(text, '=', slash - text) || !strncmp(text, "mem:", strlen("mem:")))
		return plain;
	mate = slash + 1 + strcspn(slash + 1, "/ \t\r\n");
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

/* Up to the next LF. The words are ASCII, so without its NULs UTF-16 is too. */
static bool read_to_line_feed(struct lines *lines)
{
	int c;

	lines->text.length = 0;
	while ((c = getc(lines->file)) != EOF && c != '\n')
		if (c)
			buf_char(&lines->text, c);
	if (c == EOF && (!lines->text.length || ferror(lines->file)))
		return false;
	buf_string(&lines->text);
	lines->rest = lines->text.data;
	lines->ends = c == EOF && !lines->number ? "\r" : "";
	return true;
}

/* Says what becomes of a CR with words on both sides, which some editors show as a line's end. */
static void check_inner_cr(struct lines *lines, const char *line)
{
	const char *cr = strchr(line + strspn(line, SEPARATORS), '\r'), *comment = strchr(line, '#');

	if (!cr || !cr[strspn(cr, SEPARATORS)])
		return;
	cr = comment ? strchr(comment, '\r') : NULL;
	cr = cr && cr[strspn(cr, SEPARATORS)] ? cr : NULL;
	lines->hid_text |= !!cr;
	note("%s:%u: this file's lines end in LF, so %s; save it with one kind of line end",
	     lines->label, lines->number,
	     cr ? "what follows the CR is part of a comment" : "the CR in this one is a blank");
}

char *lines_next(struct lines *lines)
{
	char *line;

	if (!lines->rest && !read_to_line_feed(lines))
		return NULL;
	lines->number++;
	line = blank_no_break_spaces(skip_byte_order_mark(strsep(&lines->rest, lines->ends)));
	check_inner_cr(lines, line);
	return line;
}
