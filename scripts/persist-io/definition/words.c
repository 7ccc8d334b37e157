// SPDX-License-Identifier: GPL-2.0
/* Where lines and words end. */
#include <ctype.h>
#include <errno.h>

#include "base/refusal.h"
#include "definition/words.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* The next @wanted on the line, or NULL. */
static const char *find_mate(const char *opening, char wanted)
{
	const char *at = opening + 1;

	while (*at && *at != '\n' && *at != wanted)
		at++;
	return *at == wanted ? at : NULL;
}

/*
 * Goes on to a ')' that closes none of the brackets in @text, or to the end of the line.
 * Sets *@unclosed to a quote, or else the outermost bracket, that is still open there.
 */
static const char *skip_bracketed(const char *text, const char **unclosed)
{
	size_t depth = 0;

	*unclosed = NULL;
	for (; *text && *text != '\n' && (depth || *text != ')'); text++) {
		if (*text == '"' || *text == '\'') {
			if (!find_mate(text, *text)) {
				*unclosed = text;
				return strchrnul(text, '\n');
			}
			text = find_mate(text, *text);
		} else if (*text == '(' && !depth++) {
			*unclosed = text;
		} else if (*text == ')' && !--depth) {
			*unclosed = NULL;
		}
	}
	return text;
}

const char *find_unmatched(const char *text)
{
	const char *unclosed, *end = skip_bracketed(text, &unclosed);

	return *end == ')' ? end : unclosed;
}

/* The slash that follows a PMU's name, or NULL. A config may put '?' first, and a set '!'. */
static const char *find_pmu_slash(const char *word)
{
	const char *name = word + (*word == '?' || *word == '!'), *at = name;

	while (isalnum((u8)*at) || *at == '_' || *at == '.' || *at == '-')
		at++;
	return at > name && *at == '/' ? at : NULL;
}

/* Sets *@unclosed to what has no mate, or to NULL. */
static size_t word_length(const char *word, const char *separators, const char **unclosed)
{
	const char *slash = find_pmu_slash(word), *at;

	*unclosed = NULL;
	for (at = word; !strchr(separators, *at); at++) {
		const char *mate = at;

		if (at == slash || *at == '"') {
			mate = find_mate(at, *at);
		} else if (*at == '(') {
			mate = skip_bracketed(at + 1, unclosed);
			mate = *mate == ')' ? mate : NULL;
		}
		if (!mate) {
			*unclosed = *unclosed ?: at;
			return strchrnul(at, '\n') - word;
		}
		at = mate;
	}
	return at - word;
}

bool is_one_word(const char *text)
{
	const char *unclosed;

	return !text[word_length(text, SEPARATORS, &unclosed)];
}

bool is_closed(const char *word)
{
	const char *unclosed;

	word_length(word, SEPARATORS, &unclosed);
	return !unclosed;
}

void check_closed(const char *word)
{
	const char *unclosed;

	word_length(word, SEPARATORS, &unclosed);
	if (unclosed && *unclosed == '/')
		refuse(EINVAL, word, "a PMU's event is PMU/ALIAS/ or PMU/TERM=VALUE,.../; the last slash is missing");
	if (unclosed)
		refuse_at(EINVAL, word, word, unclosed - word, "a %s is not closed",
			  *unclosed == '(' ? "bracket" : "quote");
}

char *find_comment(char *line)
{
	const char *unclosed;

	while (*line && *line != '#')
		line += word_length(line, SEPARATORS "#", &unclosed) ?: 1;
	return line;
}

char *unquote(char *path)
{
	char *to = path;

	for (const char *from = path; *from; from++)
		if (*from != '"')
			*to++ = *from;
	*to = '\0';
	return path;
}

void add_path(struct buf *out, const char *path)
{
	const char *quote = strpbrk(path, SEPARATORS "()#") || strstr(path, NO_BREAK_SPACE) ? "\"" : "";

	buf_printf(out, "%s%s%s", quote, path, quote);
}

static char *cut(char **rest, const char *separators)
{
	char *word = *rest, *end;
	const char *unclosed;

	if (!word)
		return NULL;
	end = word + word_length(word, separators, &unclosed);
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

/*
 * Text that is copied from a web page has them, and nobody can see the difference.
 * Between quotes they are part of a path or a string.
 */
static char *blank_no_break_spaces(char *line)
{
	for (char *at = line; *at; at++) {
		if ((*at == '"' || *at == '\'') && strchr(at + 1, *at))
			at = strchr(at + 1, *at);
		else if (value_of(at, NO_BREAK_SPACE))
			memset(at, ' ', strlen(NO_BREAK_SPACE));
	}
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
static void check_inner_cr(struct lines *lines, char *line)
{
	const char *cr = strchr(line + strspn(line, SEPARATORS), '\r');

	if (!cr || !cr[strspn(cr, SEPARATORS)])
		return;
	cr = strchr(find_comment(line), '\r');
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
