// SPDX-License-Identifier: GPL-2.0
/* One earlier boot, from its remains to files and to words. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "cmd/dump_write.h"
#include "cmd/recover_boot.h"
#include "crash/old_event.h"

#define MESSAGES_NAME "printk"

/* Shared with the children, which add to it. */
struct outcome {
	struct kept_boot summary;
	u64 last_seen;		/* nanoseconds since 1970, or 0 */
};

struct recovery {
	const char *folder;
	struct old_boot boot;
	bool was_damaged;	/* when it was saved in the folder before */
	struct outcome *outcome;
	struct kept_boot *summary;	/* that outcome's */
};

static const char *const ending_words[NR_ENDINGS] = {
	[PERSISTENT_ENDING_NONE] = "crashed with no last word, as in a reset, a lockup or a watchdog's bite",
	[PERSISTENT_ENDING_PANIC] = "crashed in a panic",
	[PERSISTENT_ENDING_EMERGENCY] = "crashed into an emergency restart, as by SysRq",
	[PERSISTENT_ENDING_RESTART] = "was shut down cleanly, for a restart",
	[PERSISTENT_ENDING_HALT] = "was shut down cleanly, and halted",
	[PERSISTENT_ENDING_POWER_OFF] = "was shut down cleanly, and powered off",
};

static void begin_summary(struct kept_boot *summary, const u8 *id, u64 now_real, u32 ending,
			  const struct kept_boots *kept)
{
	*summary = (struct kept_boot){
		.time = now_real / NSEC_PER_SEC,
		.ending = ending < NR_ENDINGS ? ending : PERSISTENT_ENDING_NONE,
	};
	boot_id_print(summary->boot_id, id);
	kept_boot_name(summary, kept);
}

static struct kept_boots list_folder(const char *folder)
{
	struct kept_boots kept;

	if (!kept_boots_list(&kept, folder))
		die("cannot list %s: %m", folder);
	return kept;
}

static const struct kept_boot *find_kept(const struct kept_boots *kept, const char *boot_id)
{
	for (u32 i = 0; i < kept->count; i++)
		if (!strcmp(kept->each[i].boot_id, boot_id))
			return &kept->each[i];
	return NULL;
}

static void describe_end(struct buf *out, const struct kept_boot *summary, const char *how, u64 when)
{
	buf_printf(out, "boot %s", summary->boot_id);
	if (*summary->kernel)
		buf_printf(out, " (Linux %s)", summary->kernel);
	buf_printf(out, " %s", how);
	if (when) {
		buf_str(out, summary->ending ? ", at " : "; it was last seen at ");
		add_wall_time(out, when, !summary->ending);
	}
	if (summary->oopses)
		buf_printf(out, ", after %llu oops%s", summary->oopses, summary->oopses == 1 ? "" : "es");
	if (*summary->reason)
		buf_printf(out, ": %s", summary->reason);
}

void report_lost_boots(const struct persistent_boot *label, const char *folder, bool again)
{
	const struct kept_boots kept = list_folder(folder);
	bool has_told = false;

	for (u32 i = 0; i < label->nr_lost && i < PERSISTENT_LOST_BOOTS; i++) {
		const struct persistent_lost_boot *lost = &label->lost[i];
		const struct kept_boot *known;
		struct kept_boot summary;
		struct buf words = {};

		begin_summary(&summary, lost->boot_id, lost->now_real, lost->ending, &kept);
		known = find_kept(&kept, summary.boot_id);
		if (known && !(again && known->is_lost))
			continue;
		describe_end(&words, &summary, ending_words[summary.ending], lost->now_real);
		note("%s; its recording was lost, as a later boot needed its slot before anybody had run 'persist-ctl recover'",
		     buf_string(&words));
		buf_free(&words);
		summary.is_lost = true;
		kept_boot_write(&summary, folder);
		has_told = true;
	}
	if (has_told && label->nr_lost > PERSISTENT_LOST_BOOTS)
		note("%u more boot%s lost in the same way", label->nr_lost - PERSISTENT_LOST_BOOTS,
		     label->nr_lost - PERSISTENT_LOST_BOOTS == 1 ? " was" : "s were");
	free(kept.each);
}

static void write_dump(const struct old_event *event, const char *path)
{
	struct input input = {};
	struct bookmark bookmark;
	struct dump_job job = { .command = "recover", .bookmark = &bookmark };

	old_event_open(&input.recording, event);
	/* By this, 'ras' tells which of the records its cursor had passed. */
	bookmark_init(&bookmark, &input.recording);
	bookmark.time = event->info.now;
	input.stream = stream_open(&input.recording);
	stream_give_gaps_early(input.stream);
	dump_write(&input, path, &job);
	outfile_commit(&job.file);
	free(bookmark.rings);
	input_close(&input);
}

static void add_cause(struct buf *words, const struct old_event *event)
{
	struct recording recording;
	struct cause cause;

	old_event_open(&recording, event);
	if (recording_cause(&recording, &cause)) {
		char *source = plain_copy(cause.source, sizeof(cause.source));

		buf_printf(words, "; it had been frozen by %s", strcmp(source, "manual") ? source : "hand");
		if (!recording.is_undated) {
			buf_str(words, " at ");
			add_wall_time(words, cause.time + (event->info.now_real - event->info.now), true);
		}
		free(source);
	}
	recording_close(&recording);
}

static void report_event(const struct old_event *event, bool was_there)
{
	struct buf words = {};

	buf_printf(&words, "%s: %llu record%s %s", event->info.name, event->nr_records, plural(event->nr_records),
		   was_there ? "saved before" : event->nr_damaged ? "salvaged" : "saved");
	if (event->nr_damaged)
		buf_printf(&words, "; others are lost in %llu damaged place%s, and these may have flipped bits",
			   event->nr_damaged, plural(event->nr_damaged));
	if (event->nr_missing_rings)
		buf_printf(&words, "; %u ring%s cannot be found", event->nr_missing_rings, plural(event->nr_missing_rings));
	if (event->nr_missing_sources)
		buf_printf(&words, "; the description of %u source%s is damaged", event->nr_missing_sources,
			   plural(event->nr_missing_sources));
	add_cause(&words, event);
	note("%s", buf_string(&words));
	buf_free(&words);
}

/* @serial is 0 for the messages. */
static void save_event(struct recovery *recovery, u64 serial, const char *name)
{
	char *path = kept_boot_dump(recovery->summary, recovery->folder, name);
	static struct old_event event;
	struct buf line = {};
	bool was_there;
	u64 damage;

	if (serial)
		old_event_load(&event, &recovery->boot, serial);
	else
		old_event_load_messages(&event, &recovery->boot, name);
	damage = event.nr_damaged + event.nr_missing_rings + event.nr_missing_sources;
	/* The first run had the best chance of finding the programs as they were. */
	was_there = !access(path, F_OK) && (!recovery->was_damaged || damage || recovery->boot.remains->memory->is_partial);
	if (!was_there)
		write_dump(&event, path);
	report_event(&event, was_there);
	recovery->summary->events += !!serial;
	recovery->summary->records += serial ? event.nr_records : 0;
	recovery->summary->damaged += damage;
	if (!recovery->boot.is_undated && event.info.now_real > recovery->outcome->last_seen)
		recovery->outcome->last_seen = event.info.now_real;
	buf_printf(&line, "%s\n", path);
	buf_print(&line);
	buf_free(&line);
	free(path);
}

/* In a process of its own, so that whatever ends one event's turn leaves the others theirs. */
static bool run_turn(struct recovery *recovery, u64 serial, const char *name)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		save_event(recovery, serial, name);
		exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		die("cannot recover '%s': %m", name);
	if (WIFSIGNALED(status))
		note("the saving of '%s' was killed by signal %d", name, WTERMSIG(status));
	return !status;
}

static bool is_taken(const struct remains *remains, const char *name)
{
	for (u64 serial = 0; (serial = remains_next_event(remains, serial));)
		if (!strcasecmp(old_event_name(remains, serial) ?: "", name))
			return true;
	return false;
}

static bool save_messages(struct recovery *recovery)
{
	const struct remains *remains = recovery->boot.remains;
	char name[PERSISTENT_NAME_SIZE] = MESSAGES_NAME;

	if (!remains_all(remains, 0, PERSISTENT_ENTRY_MESSAGE).count)
		return true;
	for (u32 number = 2; is_taken(remains, name); number++)
		snprintf(name, sizeof(name), MESSAGES_NAME "%u", number);
	return run_turn(recovery, 0, name);
}

static bool save_events(struct recovery *recovery)
{
	const struct remains *remains = recovery->boot.remains;
	const u32 expected = recovery->boot.label.nr_events;
	u32 nr_survivors = 0, nr_nameless = 0;
	bool has_worked = true;

	for (u64 serial = 0; (serial = remains_next_event(remains, serial));) {
		const char *name = old_event_name(remains, serial);
		const struct entries states = remains_all(remains, serial, PERSISTENT_ENTRY_EVENT);

		nr_nameless += !name;
		if (!name)
			continue;
		nr_survivors += !!(((const struct persistent_event_entry *)states.each->data)->flags & PERSISTENT_EVENT_SURVIVES);
		has_worked &= run_turn(recovery, serial, name);
	}

	if (!remains->memory->bytes && !remains->memory->is_partial && expected > nr_survivors)
		note("the vmcore lacks %u event%s that had 'survive', as kdump was loaded before the module; run 'persist-ctl recover' on that machine",
		     expected - nr_survivors, plural(expected - nr_survivors));
	else if (expected > nr_survivors + nr_nameless)
		nr_nameless = expected - nr_survivors;
	if (nr_nameless)
		note("%u event%s cannot be read, as the description is damaged or was being written", nr_nameless,
		     plural(nr_nameless));
	recovery->summary->damaged += nr_nameless;
	return has_worked;
}

static void report_metadata(struct recovery *recovery)
{
	const struct remains *remains = recovery->boot.remains;

	if (remains->nr_damaged)
		note("the boot's descriptions are damaged in %llu place%s", remains->nr_damaged,
		     plural(remains->nr_damaged));
	if (recovery->boot.is_undated)
		note("the boot's time of day is lost");
	if (!remains_all(remains, 0, PERSISTENT_ENTRY_SYMBOLS).count)
		note("there are no kernel symbols or messages%s", remains->memory->bytes || remains->memory->is_partial ? "" :
		     ", which are kept only with crashkernel= or an event that has 'survive'");
	else if (old_boot_symbols(&recovery->boot)->is_partial)
		note("some of the kernel's functions have no names, by damage or for want of room; 'persist-ctl reserve 32M' has room for most kernels");
	recovery->summary->damaged += remains->nr_damaged + remains->memory->is_partial;
}

/* After the events, whose records may be the last sign of life. */
static void report_end(const struct recovery *recovery)
{
	struct kept_boot *summary = recovery->summary;
	const u64 when = summary->ending ? recovery->boot.label.now_real : recovery->outcome->last_seen;
	const char *how = ending_words[summary->ending];
	struct buf words = {};

	if (!summary->ending && !recovery->boot.has_label)
		how = "has lost its label, so its end is not known";
	else if (!summary->ending && !recovery->boot.remains->memory->bytes)
		how = "had neither panicked nor been shut down when the vmcore was made";
	summary->time = when / NSEC_PER_SEC;
	describe_end(&words, summary, how, when);
	note("%s", buf_string(&words));
	buf_free(&words);
}

bool recover_boot(const struct remains *remains, const char *folder)
{
	struct outcome *outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kept_boot *summary = &outcome->summary;
	struct recovery recovery = { .folder = folder, .outcome = outcome, .summary = summary };
	const struct kept_boots kept = list_folder(folder);
	const struct kept_boot *known = find_kept(&kept, remains->boot_id);
	const struct persistent_boot *label = &recovery.boot.label;
	bool has_worked;

	if (outcome == MAP_FAILED)
		die("out of memory");
	old_boot_init(&recovery.boot, remains);
	begin_summary(summary, remains->id, label->now_real, label->ending, &kept);
	summary->oopses = label->nr_oopses;
	if (recovery.boot.has_label)
		snprintf(summary->kernel, sizeof(summary->kernel), "%s", recovery.boot.facts.release);
	snprintf(summary->reason, sizeof(summary->reason), "%s", recovery.boot.reason);
	outcome->last_seen = label->now_real;
	recovery.was_damaged = known && known->damaged;

	report_metadata(&recovery);
	has_worked = save_events(&recovery);
	has_worked &= save_messages(&recovery);
	report_end(&recovery);
	/* Last, so that it tells of a boot that is all there. A vmcore has more events than a slot. */
	if (has_worked && (!known || known->is_lost || summary->events > known->events ||
			   summary->damaged < known->damaged))
		kept_boot_write(summary, folder);

	free(kept.each);
	old_boot_free(&recovery.boot);
	munmap(outcome, sizeof(*outcome));
	return has_worked;
}
