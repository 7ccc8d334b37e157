/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_COMMANDS_H
#define PERSIST_IO_CMD_COMMANDS_H

#include "base/util.h"

/* The words after the command's name. */
struct arguments {
	int count;
	char *const *words;
};

/* Each returns the exit status. main.c has the words that each one takes. */
int command_adopt(const struct arguments *arguments);
int command_apply(const struct arguments *arguments);
int command_archive(const struct arguments *arguments);
int command_change(const struct arguments *arguments);
int command_create(const struct arguments *arguments);
int command_dump(const struct arguments *arguments);
int command_follow(const struct arguments *arguments);
int command_freeze(const struct arguments *arguments);
int command_list(const struct arguments *arguments);
int command_mark(const struct arguments *arguments);
int command_metrics(const struct arguments *arguments);
int command_parse(const struct arguments *arguments);
int command_ras(const struct arguments *arguments);
int command_record(const struct arguments *arguments);
int command_recover(const struct arguments *arguments);
int command_report(const struct arguments *arguments);
int command_reserve(const struct arguments *arguments);
int command_save(const struct arguments *arguments);
int command_show(const struct arguments *arguments);
int command_snapshot(const struct arguments *arguments);
int command_status(const struct arguments *arguments);
int command_suggest(const struct arguments *arguments);
int command_wait(const struct arguments *arguments);
int command_write(const struct arguments *arguments);

/* As command_dump() with no selection. */
int dump_whole(const char *name, const char *output);

#endif
