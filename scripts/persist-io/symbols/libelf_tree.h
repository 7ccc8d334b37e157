/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_LIBELF_TREE_H
#define PERSIST_IO_SYMBOLS_LIBELF_TREE_H

#include <search.h>

/* Only libelf and libdw call these. */
void eu_search_tree_init(void **tree);
void eu_search_tree_fini(void **tree, void (*free_node)(void *));
void eu_tdestroy(void **tree, void (*free_node)(void *));
void *eu_tsearch(const void *key, void **tree, comparison_fn_t compare);
void *eu_tfind(const void *key, void **tree, comparison_fn_t compare);
void *eu_tdelete(const void *key, void **tree, comparison_fn_t compare);

#endif
