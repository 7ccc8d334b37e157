/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_TERMS_H
#define _PERSISTENT_SOURCE_TERMS_H

struct persistent_lookup;

bool persistent_terms_match(const char *word);
int persistent_terms_resolve(const struct persistent_lookup *lookup);

#endif /* _PERSISTENT_SOURCE_TERMS_H */
