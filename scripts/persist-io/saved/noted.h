/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_NOTED_H
#define PERSIST_IO_SAVED_NOTED_H

#include "saved/file.h"

/* For a file whose preface has been read. */
extern const struct file_ops noted_ops;

#endif
