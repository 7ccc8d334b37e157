/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_SURVEY_H
#define PERSIST_IO_SAVED_SURVEY_H

#include "saved/file.h"

/* Fills in a file that has no preface, by a pass over it. Returns false after a complaint. */
bool survey_foreign(struct saved_file *file);

#endif
