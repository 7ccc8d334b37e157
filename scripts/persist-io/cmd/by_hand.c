// SPDX-License-Identifier: GPL-2.0
/* persist-ctl freeze and snapshot: what a trigger does, at once. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "create/define.h"
#include "create/family.h"
#include "create/remedy.h"
#include "module/request.h"

struct request {
	const char *name;
	unsigned long ioctl;
	struct persistent_by_hand arg;
};

static void ask(void *context)
{
	struct request *request = context;
	int control;

	need_feature("snapshots", "");
	request->arg = (struct persistent_by_hand){
		.size = sizeof(request->arg),
		.id = id_of(request->name),
	};
	control = control_open();
	if (ioctl(control, request->ioctl, &request->arg))
		control_refuse(control, errno);
	close(control);
}

static const char *remedy_for(int error)
{
	switch (error) {
	case ENOMEM:
		return "freeze it instead" OR_MORE_MEMORY;
	case ENOSPC:
		return "release an event, or raise " PARAMETERS "/max_events";
	case EBUSY:
		return "'persist-ctl list' names them";
	default:
		return common_remedy(error);
	}
}

static void carry_out(struct request *request, const char *verb)
{
	struct refusal why;

	if (!attempt(ask, request, &why))
		die_refused(verb, request->name, &why, remedy_for(why.error));
}

int command_freeze(const struct arguments *arguments)
{
	struct request request = { .name = arguments->words[0], .ioctl = PERSISTENT_IOC_FREEZE };
	const bool was_frozen = event_attribute_is(request.name, "frozen", "1");

	carry_out(&request, "freeze");
	if (was_frozen)
		note("'%s' was frozen already, and has no records since then", request.name);
	return EXIT_SUCCESS;
}

int command_snapshot(const struct arguments *arguments)
{
	struct request request = { .name = arguments->words[0], .ioctl = PERSISTENT_IOC_SNAPSHOT };
	struct buf out = {};

	carry_out(&request, "take a snapshot of");
	buf_printf(&out, "%s\n", request.arg.name);
	buf_print(&out);
	buf_free(&out);
	return EXIT_SUCCESS;
}
