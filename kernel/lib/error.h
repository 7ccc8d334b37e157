/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_ERROR_H
#define _PERSISTENT_LIB_ERROR_H

#include <linux/compiler.h>

#include "uapi/perf_persistent.h"

/*
 * Whoever takes a request owns a zeroed struct persistent_refusal and passes
 * it down. The code that finds a fault describes it there, and the owner logs
 * it, once, together with the text of the request.
 */
__printf(4, 5)
int persistent_refuse(struct persistent_refusal *why, int err, const char *word,
		      const char *fmt, ...);
int persistent_refuse_nomem(struct persistent_refusal *why, const char *word);

void persistent_error_log(const struct persistent_refusal *why, const char *command);
void persistent_error_announce(const char *who, const struct persistent_refusal *why,
			       const char *command);
char *persistent_error_render(void *unused);
void persistent_error_clear(void);

#endif /* _PERSISTENT_LIB_ERROR_H */
