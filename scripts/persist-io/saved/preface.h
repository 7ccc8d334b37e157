/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_PREFACE_H
#define PERSIST_IO_SAVED_PREFACE_H

#include "saved/file.h"

enum preface_answer {
	PREFACE_READ,
	PREFACE_NONE,		/* the file has none that is whole, and may still be read as perf's */
	PREFACE_REFUSED,	/* after a complaint */
};

/* Fills in @file from its head, and from its tail if it has one; otherwise @blocks_end stays 0. */
enum preface_answer preface_read(struct saved_file *file);

#endif
