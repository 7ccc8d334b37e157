// SPDX-License-Identifier: GPL-2.0
/* persist-ctl mark: a line of text among an event's records. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "create/family.h"
#include "create/remedy.h"
#include "module/request.h"

struct mark {
	const char *name;
	const char *text;
};

static void write_mark(void *context)
{
	const struct mark *mark = context;
	struct persistent_command command = {
		.size = sizeof(command),
		.length = strlen(mark->text),
		.text = (uintptr_t)mark->text,
	};
	const int control = control_open();
	char *id = event_attribute(mark->name, "id");

	if (!id)
		refuse(EXPLAINED, "", "it went away meanwhile; see 'persist-ctl list'");
	command.id = strtoul(id, NULL, 10);
	free(id);
	if (ioctl(control, PERSISTENT_IOC_MARK, &command)) {
		if (errno == ENOTTY)
			refuse(EXPLAINED, "",
			       "the loaded module is older than these tools; to reload it, release every event and run 'modprobe -r perf_persistent && modprobe perf_persistent', or reboot");
		control_refuse(control, errno);
	}
	close(control);
}

int command_mark(const struct arguments *arguments)
{
	struct mark mark = { arguments->words[0], arguments->words[1] };
	struct refusal why;

	if (!attempt(write_mark, &mark, &why))
		die("cannot mark '%s': %s", mark.name,
		    refusal_text("", why.cause, common_remedy(why.error)));
	return EXIT_SUCCESS;
}
