/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_TEXT_H
#define _PERSISTENT_LIB_TEXT_H

#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/types.h>

#define PERSISTENT_SEPARATORS	" \t\r\n,"
#define PERSISTENT_TEXT_MAX	SZ_256K
#define PERSISTENT_COMM_SIZE	(4 * TASK_COMM_LEN)

char *persistent_text_word(char **rest);
char *persistent_text_held_word(char **rest, const char **unclosed);
const char *persistent_text_past_brackets(const char *at);
const char *persistent_text_comm(char out[PERSISTENT_COMM_SIZE], const char *comm);
int persistent_parse_size(const char *text, u64 *bytes);
int persistent_parse_duration(const char *text, u64 *ns);
const char *persistent_duration_unit(u64 *ns);

#endif /* _PERSISTENT_LIB_TEXT_H */
