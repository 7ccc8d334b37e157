// SPDX-License-Identifier: GPL-2.0
/*
 * The arguments of a uprobe, as tracefs spells them. Its own fetcher cannot be
 * had without a uprobe event, which a module has no way to make.
 */
#include <linux/ctype.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/stringify.h>
#include <linux/uaccess.h>

#include "filter/filter.h"
#include "source/fetch.h"
#include "source/regs.h"

#define MAX_ARGUMENT	32
#define MAX_STACK_WORD	65535
#define CUT_MARK	"..."

static const struct fetch_type {
	const char *name;
	const char *field;
	const char *print;
	unsigned int size;
} types[] = {
	{ "u8", "u8", "%u", 1 }, { "u16", "u16", "%u", 2 },
	{ "u32", "u32", "%u", 4 }, { "u64", "u64", "%llu", 8 },
	{ "s8", "s8", "%hhd", 1 }, { "s16", "s16", "%hd", 2 },
	{ "s32", "s32", "%d", 4 }, { "s64", "s64", "%lld", 8 },
	{ "x8", "u8", "0x%x", 1 }, { "x16", "u16", "0x%x", 2 },
	{ "x32", "u32", "0x%x", 4 }, { "x64", "u64", "0x%llx", 8 },
	{ "string", "__data_loc char[]", "\\\"%s\\\"", 0 },
	{ "ustring", "__data_loc char[]", "\\\"%s\\\"", 0 },
};

static const struct fetch_type *find_type(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(name, types[i].name))
			return &types[i];
	return NULL;
}

/* Is @text @prefix and a number from @min to @max? */
static bool is_numbered(const char *text, const char *prefix, unsigned long min, unsigned long max,
			unsigned long *n)
{
	size_t len = str_has_prefix(text, prefix);

	return len && isdigit(text[len]) && !kstrtoul(text + len, 10, n) && *n >= min && *n <= max;
}

static const char *parse_variable(struct persistent_fetch *fetch, const char *text, bool is_return)
{
	if (!strcmp(text, "$retval")) {
		fetch->base = PERSISTENT_FETCH_RETVAL;
		return is_return ? NULL : "only a uretprobe has $retval";
	}
	if (is_numbered(text, "$arg", 1, MAX_ARGUMENT, &fetch->operand)) {
		fetch->base = PERSISTENT_FETCH_ARGUMENT;
		fetch->operand--;
		return is_return ? "$argN is gone when the function returns" : NULL;
	}
	if (!strcmp(text, "$comm") || !strcmp(text, "$COMM"))
		fetch->base = PERSISTENT_FETCH_COMM;
	else if (!strcmp(text, "$stack"))
		fetch->base = PERSISTENT_FETCH_STACK;
	else if (is_numbered(text, "$stack", 0, MAX_STACK_WORD, &fetch->operand))
		fetch->base = PERSISTENT_FETCH_STACK_WORD;
	else
		return "no such variable: use $arg1 to $arg" __stringify(MAX_ARGUMENT)
		       ", $retval, $stack, $stackN or $comm";
	return NULL;
}

static const char *add_look(struct persistent_fetch *fetch, long offset)
{
	if (fetch->depth == PERSISTENT_FETCH_MAX_DEPTH)
		return "it may look into memory at most " __stringify(PERSISTENT_FETCH_MAX_DEPTH)
		       " times";
	fetch->offsets[fetch->depth++] = offset;
	return NULL;
}

static const char *parse_base(struct persistent_fetch *fetch, const char *text, bool is_return)
{
	int offset;

	switch (*text) {
	case '$':
		return parse_variable(fetch, text, is_return);
	case '%':
		offset = persistent_regs_find(text + 1);
		fetch->base = PERSISTENT_FETCH_REGISTER;
		fetch->operand = offset;
		return offset < 0 ? "no such register" : NULL;
	case '@':
		fetch->base = PERSISTENT_FETCH_CONSTANT;
		if (!isdigit(text[1]) || kstrtoul(text + 1, 0, &fetch->operand))
			return "@ takes an address in the process, as a number";
		return add_look(fetch, 0);
	default:
		return "a uprobe can fetch %REGISTER, $VARIABLE, @ADDRESS or +OFFSET(one of those)";
	}
}

/* Take "+OFFSET(" and ")" off *@text. All memory is the user's, so "+u" adds nothing. */
static const char *parse_look(struct persistent_fetch *fetch, char **text)
{
	char *inner = *text + 1, *number = strsep(&inner, "(");
	size_t len = inner ? strlen(inner) : 0;
	bool is_negative = **text == '-';
	long offset;

	number += *number == 'u';
	if (!len || inner[len - 1] != ')' || !isdigit(*number) || kstrtol(number, 0, &offset))
		return "memory is read with +OFFSET(ADDRESS) or -OFFSET(ADDRESS)";
	inner[len - 1] = '\0';
	*text = inner;
	return add_look(fetch, is_negative ? -offset : offset);
}

/*
 * Parse "FETCH[:TYPE]", which is cut up, into @fetch, which is zeroed, and the
 * type of @field. Returns NULL, or what is wrong.
 */
const char *persistent_fetch_parse(struct persistent_fetch *fetch, struct persistent_field *field,
				   char *text, bool is_return)
{
	char *body = strsep(&text, ":");
	const struct fetch_type *type;
	const char *fault = NULL;
	bool is_comm;

	while (!fault && (*body == '+' || *body == '-'))
		fault = parse_look(fetch, &body);
	fault = fault ?: parse_base(fetch, body, is_return);
	if (fault)
		return fault;

	is_comm = fetch->base == PERSISTENT_FETCH_COMM;
	type = find_type(text ?: is_comm ? "string" : "x64");
	if (!type)
		return "no such type: a uprobe has u8 to u64, s8 to s64, x8 to x64 and string";
	if (is_comm && (fetch->depth || type->size))
		return "$comm is a string, not a number or an address";

	fetch->size = type->size;
	fetch->print = type->print;
	field->type = type->field;
	field->size = type->size ?: sizeof(u32);
	field->is_signed = type->size && *type->name == 's';
	return NULL;
}

static bool read_word(struct pt_regs *regs, unsigned long address, unsigned long *value)
{
	u32 half;

	if (persistent_regs_word_size(regs) == sizeof(*value))
		return !get_user(*value, (unsigned long __user *)address);
	if (get_user(half, (u32 __user *)address))
		return false;
	*value = half;
	return true;
}

static bool read_stack(struct pt_regs *regs, unsigned long slot, unsigned long *value)
{
	return read_word(regs, user_stack_pointer(regs) + slot * persistent_regs_word_size(regs),
			 value);
}

static bool read_base(const struct persistent_fetch *fetch, struct pt_regs *regs,
		      unsigned long *value)
{
	unsigned int slot;
	int offset;

	switch (fetch->base) {
	case PERSISTENT_FETCH_REGISTER:
		*value = regs_get_register(regs, fetch->operand);
		return true;
	case PERSISTENT_FETCH_ARGUMENT:
		offset = persistent_regs_argument(regs, fetch->operand, &slot);
		if (offset < 0)
			return read_stack(regs, slot, value);
		*value = regs_get_register(regs, offset);
		return true;
	case PERSISTENT_FETCH_RETVAL:
		*value = regs_return_value(regs);
		return true;
	case PERSISTENT_FETCH_STACK:
		*value = user_stack_pointer(regs);
		return true;
	case PERSISTENT_FETCH_STACK_WORD:
		return read_stack(regs, fetch->operand, value);
	default:
		*value = fetch->operand;
		return true;
	}
}

/* All but the last look into memory, whose address this gives. With none, the value. */
static bool follow(const struct persistent_fetch *fetch, struct pt_regs *regs, unsigned long *value)
{
	unsigned int i;

	if (!read_base(fetch, regs, value))
		return false;
	for (i = fetch->depth; i--;) {
		*value += fetch->offsets[i];
		if (i && !read_word(regs, *value, value))
			return false;
	}
	return true;
}

/* May sleep, to page memory in. What cannot be read is 0. */
void persistent_fetch_number(const struct persistent_fetch *fetch, struct pt_regs *regs, void *to)
{
	unsigned long value;

	if (!follow(fetch, regs, &value))
		memset(to, 0, fetch->size);
	else if (!fetch->depth)
		memcpy(to, (char *)&value + low_bytes_offset(fetch->size), fetch->size);
	else if (copy_from_user(to, (const void __user *)value, fetch->size))
		memset(to, 0, fetch->size);
}

/*
 * May sleep. Returns the bytes that it took of @room, with the NUL; or, as in
 * tracefs, 0 for a string that cannot be read. @room is TASK_COMM_LEN or more.
 */
unsigned int persistent_fetch_string(const struct persistent_fetch *fetch, struct pt_regs *regs,
				     char *to, unsigned int room)
{
	unsigned long address;
	long length;

	if (fetch->base == PERSISTENT_FETCH_COMM) {
		char comm[TASK_COMM_LEN];

		get_task_comm(comm, current);
		return strscpy(to, comm, sizeof(comm)) + 1;
	}
	if (!follow(fetch, regs, &address))
		return 0;
	length = strncpy_from_user(to, (const char __user *)address, room);
	if (length < 0)
		return 0;
	if (length < room)
		return length + 1;
	memcpy(to + room - sizeof(CUT_MARK), CUT_MARK, sizeof(CUT_MARK));
	return room;
}
