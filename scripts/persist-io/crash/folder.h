/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_FOLDER_H
#define PERSIST_IO_CRASH_FOLDER_H

#include <perf_persistent_crash.h>

#include "machine/machine.h"

#define BOOTS_FOLDER "/var/log/perf-persistent/boots"
#define NR_ENDINGS (PERSISTENT_ENDING_POWER_OFF + 1)

/* What STEM.boot in a folder of recovered boots says. Its dumps are STEM.EVENT.data. */
struct kept_boot {
	char stem[sizeof("20260105T120000Z-01234567")];
	char boot_id[BOOT_ID_LENGTH + 1];
	u64 time;		/* its last sign of life, in seconds since 1970; 0 if that is not known */
	char kernel[72];
	enum persistent_ending ending;
	char reason[160];
	u64 oopses;
	bool is_lost;		/* its memory was used again before anybody had recovered it */
	u64 events;
	u64 records;
	u64 damaged;
};

struct kept_boots {
	struct kept_boot *each;	/* oldest first; to be freed */
	u32 count;
};

extern const char *const ending_names[NR_ENDINGS];

static inline bool ending_is_clean(enum persistent_ending ending)
{
	return ending >= PERSISTENT_ENDING_RESTART;
}

/* None if the folder is not there. Returns false, with errno set, if it cannot be read. */
bool kept_boots_list(struct kept_boots *boots, const char *folder);

/* Sets @boot's stem: the one that the folder has for its boot id, or else one from its time. */
void kept_boot_name(struct kept_boot *boot, const struct kept_boots *kept);

/* The path of the dump of one of its events, to be freed. */
char *kept_boot_dump(const struct kept_boot *boot, const char *folder, const char *event);
void kept_boot_write(const struct kept_boot *boot, const char *folder);

/* Deletes all but @keep boots: never that of @spared, and those that were shut down first. */
bool kept_boots_trim(const char *folder, u32 keep, const char *spared);

#endif
