/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_OF_FILES_H
#define PERSIST_IO_STATUS_OF_FILES_H

#include "recording/recording.h"

/* The status of one event of a recording from saved_open(), whose sources are loaded. */
void status_of_files(struct buf *out, const struct recording *recording, u32 index, bool as_json);

#endif
