// SPDX-License-Identifier: GPL-2.0
/* The filters of a source or a trigger, as texts. */
#include <errno.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "definition/filters.h"
#include "definition/words.h"

static bool has(const struct filters *list, const char *expression)
{
	while (list && strcmp(list->last, expression))
		list = list->earlier;
	return list;
}

const struct filters *filters_add(const struct filters *list, const char *expression)
{
	struct filters *longer;

	if (has(list, expression))
		return list;
	longer = xcalloc(1, sizeof(*longer));
	*longer = (struct filters){ expression, list };
	return longer;
}

const struct filters *filters_merge(const struct filters *list, const struct filters *more)
{
	if (!list || !more)
		return list ?: more;
	return filters_add(filters_merge(list, more->earlier), more->last);
}

const struct filters *filters_common(const struct filters *list, const struct filters *other)
{
	const struct filters *earlier;

	if (!list || list == other)
		return list;
	earlier = filters_common(list->earlier, other);
	if (!has(other, list->last))
		return earlier;
	return earlier == list->earlier ? list : filters_add(earlier, list->last);
}

bool filters_same(const struct filters *a, const struct filters *b)
{
	return filters_common(a, b) == a && filters_common(b, a) == b;
}

void filters_print(struct buf *out, const struct filters *list, const struct filters *except)
{
	if (!list)
		return;
	filters_print(out, list->earlier, except);
	if (!has(except, list->last))
		buf_printf(out, " filter=(%s)", list->last);
}

static void join(struct buf *out, const struct filters *list)
{
	if (list->earlier)
		join(out, list->earlier);
	buf_printf(out, "%s(%s)", list->earlier ? " && " : "", list->last);
}

char *filters_join(const struct filters *list)
{
	struct buf out = {};

	if (!list || !list->earlier)
		return list ? xstrdup(list->last) : NULL;
	join(&out, list);
	buf_string(&out);
	return out.data;
}

void filters_check(const struct filters *list, const char *source)
{
	for (; list; list = list->earlier) {
		const char *text = list->last, *odd = find_unmatched(text);

		if (odd)
			refuse_at(EINVAL, source, text, odd - text, "the filter has a %s with no mate",
				  *odd == '(' || *odd == ')' ? "bracket" : "quote");
	}
}
