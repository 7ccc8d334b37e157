// SPDX-License-Identifier: GPL-2.0
/* persist-ctl archive: saves what is new as one more dump, and deletes the oldest. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "archive/folder.h"
#include "archive/trim.h"
#include "cmd/dump_folder.h"
#include "cmd/dump_write.h"
#include "saved/container.h"

static u64 second_of(const struct recording *event, u64 time)
{
	return ((time ?: event->info.now) + (event->info.now_real - event->info.now)) / NSEC_PER_SEC;
}

static void open_from(struct input *input, const struct dump_folder *folder, struct bookmark *bookmark)
{
	struct recording *event = &input->recording, *opened = input_open_each(input);
	struct persistent_position *from;

	*event = *opened;
	free(opened);
	bookmark_init(bookmark, event);
	archive_recall(folder->path, event->info.name, bookmark);
	from = xcopy(bookmark->rings, bookmark->nr_rings * sizeof(*from));
	for (u32 i = 0; recording_is_adopted(event) && i < bookmark->nr_rings; i++)
		from[i].next = 0;
	input->stream = stream_open_at(event, from);
	free(from);
	if (!input->stream)
		die("the archive in %s is ahead of '%s'; it is damaged, or from another event",
		    folder->path, event->info.name);
	if (bookmark->time)
		stream_resume_after(input->stream, bookmark->time);
	else
		stream_skip_cleared(input->stream, bookmark->rings);
	stream_give_gaps_early(input->stream);
	stream_begin(input->stream);
}

static void archive_event(const char *name, const struct dump_folder *folder)
{
	struct input input = { .names = { xcalloc(1, sizeof(name)), 1 } };
	const struct recording *event = &input.recording;
	struct bookmark bookmark;
	struct dump_job job = { .command = "archive", .compress = true, .bookmark = &bookmark };
	struct archive_name file;
	struct buf line = {};
	char *text;

	input.names.each[0] = name;
	open_from(&input, folder, &bookmark);
	bookmark.number++;
	bookmark.time = event->info.now;

	/* Its real name has the times of its records. */
	text = dump_folder_path(folder, ".next");
	dump_write(&input, text, &job);
	free(text);
	if (!job.nr_items)
		return;

	file = (struct archive_name){
		.from = second_of(event, job.first_time),
		.to = second_of(event, job.last_time),
		.stamp = bookmark.stamp,
		.number = bookmark.number,
	};
	strcpy(file.event, name);
	text = archive_name_print(&file);
	free(job.file.target);
	job.file.target = dump_folder_path(folder, text);
	buf_printf(&line, "%s\n", job.file.target);
	outfile_commit(&job.file);
	archive_remember(folder->path, name, &bookmark);
	buf_print(&line);
}

/* In a process of its own, so that whatever ends one event's turn leaves the others theirs. */
static bool run_turn(const char *name, const struct dump_folder *folder)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		archive_event(name, folder);
		exit(saved_has_complained());
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		die("cannot archive '%s': %m", name);
	if (WIFSIGNALED(status))
		note("the saving of '%s' was killed by signal %d", name, WTERMSIG(status));
	return !status;
}

int command_archive(const struct arguments *arguments)
{
	const char *keep = NULL, *max_size = NULL;
	struct dump_folder folder = {};
	const struct option_rule rules[] = {
		OPTION_VALUE("dir", 'd', "a folder", &folder.path),
		OPTION_VALUE("keep", 0, NULL, &keep),
		OPTION_VALUE("max-size", 0, NULL, &max_size),
		{}
	};
	const struct names names = options_parse(arguments, rules, NULL);
	struct retention retention = { folder.path, names.each, names.count, 0, 0 };
	bool has_worked = true;
	int lock;

	if (!names.count)
		usage_error("the event's name is missing");
	if (!folder.path)
		usage_error("the folder is missing; add -d DIR");
	/* A bare number would be seconds, and delete weeks of files. */
	if (keep && (!duration_parse(keep, &retention.keep) || !retention.keep ||
		     !keep[strspn(keep, "0123456789. ")]))
		usage_error("--keep needs a duration with its unit, such as 12h, 30d or 4w");
	if (max_size)
		retention.max_size = parse_max_size(max_size);

	dump_folder_prepare(&folder);
	lock = dump_folder_lock(&folder);
	for (int i = 0; i < names.count; i++)
		has_worked &= run_turn(names.each[i], &folder);
	/* Also after a failure: on a full disk, this makes room for the next run. */
	has_worked &= archive_trim(&retention);
	close(lock);
	free(names.each);
	return has_worked ? EXIT_SUCCESS : EXIT_FAILURE;
}
