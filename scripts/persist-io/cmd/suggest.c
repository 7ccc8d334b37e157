// SPDX-License-Identifier: GPL-2.0
/* Lends suggest() to the shell. In awk it takes seconds. */
#include <stdio.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/suggest.h"
#include "cmd/commands.h"

int command_suggest(const struct arguments *arguments)
{
	struct buf candidates = {}, out = {};
	char *question;
	int c;

	while ((c = getchar()) != EOF)
		buf_char(&candidates, c);
	question = suggest(arguments->words[0], buf_string(&candidates));
	buf_str(&out, question ?: "");
	buf_print(&out);
	buf_free(&out);
	buf_free(&candidates);
	free(question);
	return EXIT_SUCCESS;
}
