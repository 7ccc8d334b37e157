// SPDX-License-Identifier: GPL-2.0
/*
 * The functions of <linux/perf_persistent.h>.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "core/event.h"
#include "core/hotplug.h"
#include "core/registry.h"
#include "defined/producer.h"
#include "include/linux/perf_persistent.h"
#include "lib/error.h"
#include "lib/names.h"

struct perf_persistent {
	struct persistent_hold hold;
	/* A copy, in case its module leaks the reference and goes. */
	char holder[MODULE_NAME_LEN];
};

static int report(const char *holder, const struct persistent_refusal *why, const char *command)
{
	if (why->error)
		persistent_error_announce(holder, why, command);
	return -why->error;
}

static struct perf_persistent *create(const char *holder, const char *text,
				      const struct perf_event_attr *attr)
{
	struct persistent_refusal why = {};
	struct perf_persistent *ref;

	if (!persistent_hotplug_is_ready())
		return ERR_PTR(-EAGAIN);
	ref = kzalloc(sizeof(*ref), GFP_KERNEL);
	if (!ref)
		return ERR_PTR(-ENOMEM);
	ref->hold.kind = "kernel";
	strscpy(ref->holder, holder, sizeof(ref->holder));
	ref->hold.module = ref->holder;

	if (!persistent_create_for_kernel(text, attr, PERSISTENT_ORIGIN_KERNEL, &ref->hold, &why))
		return ref;
	kfree(ref);
	return ERR_PTR(report(holder, &why, text));
}

struct perf_persistent *__perf_persistent_create(const char *holder, const char *definition)
{
	return create(holder, definition, NULL);
}
EXPORT_SYMBOL_GPL(__perf_persistent_create);

struct perf_persistent *__perf_persistent_create_attr(const char *holder, const char *name,
						      const struct perf_event_attr *attr,
						      const char *options)
{
	struct persistent_refusal why = {};
	struct perf_persistent *ref;
	char *text;

	/* Or the name could bring words of its own. */
	if (persistent_check_name(name, &why))
		return ERR_PTR(report(holder, &why, NULL));

	text = kasprintf(GFP_KERNEL, "%s %u:%#llx %s", name, attr->type, attr->config,
			 options ?: "");
	if (!text)
		return ERR_PTR(-ENOMEM);
	ref = create(holder, text, attr);
	kfree(text);
	return ref;
}
EXPORT_SYMBOL_GPL(__perf_persistent_create_attr);

static int set_detached(struct perf_persistent *ref, bool detach)
{
	struct persistent_refusal why = {};

	persistent_detach_events(&ref->hold.event, 1, detach, &why);
	return report(ref->hold.module, &why, NULL);
}

int perf_persistent_detach(struct perf_persistent *ref)
{
	return set_detached(ref, true);
}
EXPORT_SYMBOL_GPL(perf_persistent_detach);

int perf_persistent_attach(struct perf_persistent *ref)
{
	return set_detached(ref, false);
}
EXPORT_SYMBOL_GPL(perf_persistent_attach);

void perf_persistent_release(struct perf_persistent *ref)
{
	if (IS_ERR_OR_NULL(ref))
		return;
	persistent_hold_drop(&ref->hold);
	kfree(ref);
}
EXPORT_SYMBOL_GPL(perf_persistent_release);
