/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_REPLAY_H
#define PERSIST_IO_SAVED_REPLAY_H

#include "saved/shelf.h"

/* Starts to merge the shelf's files into @recording, whose tables are the shelf's. */
void replay_open(struct shelf *shelf, const struct recording *recording, bool with_sideband);

/* As the @next of struct recording_ops. */
struct item *replay_next(struct shelf *shelf, bool gaps_early);
void replay_close(struct shelf *shelf);

#endif
