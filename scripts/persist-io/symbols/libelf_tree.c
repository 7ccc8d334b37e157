// SPDX-License-Identifier: GPL-2.0
/*
 * The static libraries of elfutils 0.192, which is Debian 13's, call these but lack them.
 *
 * Their tree is the C library's root, and then a lock that one thread can do without.
 * They are weak, so that they cannot clash with those of a later version.
 */
#include <stddef.h>

#include "symbols/libelf_tree.h"

__attribute__((weak)) void eu_search_tree_init(void **tree)
{
	*tree = NULL;
}

__attribute__((weak)) void eu_tdestroy(void **tree, void (*free_node)(void *))
{
	tdestroy(*tree, free_node);
	*tree = NULL;
}

__attribute__((weak)) void eu_search_tree_fini(void **tree, void (*free_node)(void *))
{
	eu_tdestroy(tree, free_node);
}

__attribute__((weak)) void *eu_tsearch(const void *key, void **tree, comparison_fn_t compare)
{
	return tsearch(key, tree, compare);
}

__attribute__((weak)) void *eu_tfind(const void *key, void **tree, comparison_fn_t compare)
{
	return tfind(key, tree, compare);
}

__attribute__((weak)) void *eu_tdelete(const void *key, void **tree, comparison_fn_t compare)
{
	return tdelete(key, tree, compare);
}
