// SPDX-License-Identifier: GPL-2.0
/*
 * The static libelf of elfutils 0.192, which is Debian 13's, calls these but lacks them.
 *
 * They look after a tree that starts out zeroed, and that only elf_getdata_rawchunk()
 * fills. We never call that, so there is nothing to do. They are weak, so that they
 * cannot clash with those of a later libelf.
 */
#include "symbols/libelf_tree.h"

__attribute__((weak)) void eu_search_tree_init(void *tree)
{
	(void)tree;
}

__attribute__((weak)) void eu_search_tree_fini(void *tree, void (*free_node)(void *))
{
	(void)tree;
	(void)free_node;
}
