/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_DEFINITION_OPTIONS_H
#define PERSIST_IO_CMD_DEFINITION_OPTIONS_H

#include "cmd/options.h"
#include "definition/definition.h"

/* For a rule's @take, with a struct definition as its context. Each mention gets a position. */
void take_sources(void *def, const char *option, const char *list);
void take_keyword(void *def, const char *option, const char *value);

/* The key of an option of create, without its "--". */
enum key key_of_option(const char *option);

/* The rule that gives @key to @def. */
struct option_rule keyword_rule(enum key key, struct definition *def);

#endif
