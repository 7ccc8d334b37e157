// SPDX-License-Identifier: GPL-2.0
/*
 * Joining the filters that a command gives to one source or trigger.
 */
#include <linux/slab.h>

#include "defined/definition.h"
#include "defined/role.h"
#include "lib/error.h"

#define PREFIX	(sizeof(PERSISTENT_FILTER_WORD) - 1)
#define AND	"&&"

struct clauses {
	const struct persistent_clause *leading;
	const struct persistent_clause *own;
};

static bool has_word(const struct persistent_clause *list, const char *word)
{
	for (; list; list = list->next)
		if (!strcmp(list->word, word))
			return true;
	return false;
}

/* Take the next one off @rest, or return NULL. Those in both lists come once. */
static const struct persistent_clause *next_clause(struct clauses *rest)
{
	const struct persistent_clause *clause;

	while ((clause = rest->leading)) {
		rest->leading = clause->next;
		if (!has_word(rest->own, clause->word))
			return clause;
	}
	clause = rest->own;
	if (clause)
		rest->own = clause->next;
	return clause;
}

/* @fault is at an offset in the joined text: find the word, and the place in the command. */
static int refuse(struct clauses rest, const char *name, int err,
		  const struct persistent_filter_fault *fault, struct persistent_refusal *why)
{
	const struct persistent_clause *clause = next_clause(&rest), *next;
	size_t at = fault->at, len;

	for (;;) {
		len = strlen(clause->word) - PREFIX;
		next = next_clause(&rest);
		if (at < len + strlen(AND) || !next)
			break;
		at -= len + strlen(AND);
		clause = next;
	}
	if (err == -ENOMEM)
		return persistent_refuse_nomem(why, clause->word);
	persistent_refuse(why, err, clause->word, "%.48s: %s", name, fault->cause);
	why->place = clause->place + PREFIX + min(at, len - 1) + 1;
	return err;
}

/* @size is enough for the joined text. */
static int compile(struct persistent_role *role, size_t size, struct clauses all, const char *name,
		   const struct persistent_fields *fields, struct persistent_refusal *why)
{
	struct persistent_filter_fault fault = {};
	char *text = kmalloc(size, GFP_KERNEL);
	struct persistent_filter *filter;
	size_t len = 0, count = 0;
	const char *word;
	bool bare;

	if (!text)
		return persistent_refuse_nomem(why, role->words);
	for_each_filter_word(word, role)
		len += scnprintf(text + len, size - len, "%s%s", count++ ? AND : "", word + PREFIX);
	/* The word's own brackets must not count against the user's limits. */
	bare = count == 1;
	text[len - bare] = '\0';
	filter = persistent_filter_compile(text + bare, fields, &fault);
	kfree(text);
	if (IS_ERR(filter)) {
		fault.at += bare;
		return refuse(all, name, PTR_ERR(filter), &fault, why);
	}
	role->filter = filter;
	role->cost += persistent_filter_cost(filter);
	return 0;
}

/* For the source called @name. @word is copied. Returns an ERR_PTR(), or a role to free. */
struct persistent_role *persistent_role_make(const char *word, const char *name,
					     const struct persistent_clause *leading,
					     const struct persistent_clause *own,
					     const struct persistent_fields *fields,
					     struct persistent_refusal *why)
{
	const struct clauses all = { leading, own };
	const struct persistent_clause *clause;
	struct persistent_role *role;
	struct clauses rest = all;
	size_t size = 1, cost;
	char *to;
	int err;

	while ((clause = next_clause(&rest)))
		size += strlen(clause->word) + 1;
	cost = struct_size(role, words, size + strlen(word) + 1);
	role = kzalloc(cost, GFP_KERNEL);
	if (!role)
		return ERR_PTR(persistent_refuse_nomem(why, name));
	role->cost = cost;
	role->word = memcpy(role->words + size, word, strlen(word));

	rest = all;
	for (to = role->words; (clause = next_clause(&rest)); to += strlen(to) + 1)
		memcpy(to, clause->word, strlen(clause->word));
	err = size > 1 ? compile(role, size, all, name, fields, why) : 0;
	if (!err)
		return role;
	kfree(role);
	return ERR_PTR(err);
}

/* Accepts NULL. No handler uses it any more. */
void persistent_role_free(struct persistent_role *role)
{
	if (role)
		persistent_filter_free(role->filter);
	kfree(role);
}
