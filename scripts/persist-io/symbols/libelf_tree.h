/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_LIBELF_TREE_H
#define PERSIST_IO_SYMBOLS_LIBELF_TREE_H

/* Only libelf calls these. */
void eu_search_tree_init(void *tree);
void eu_search_tree_fini(void *tree, void (*free_node)(void *));

#endif
