// SPDX-License-Identifier: GPL-2.0
/*
 * Since when each module has had its addresses. The kernel gives them out again as soon as
 * they are free, so kallsyms answers for a sample only if the module is older than that.
 */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/timekeeping.h>

#include "lib/modules.h"
#include "uapi/perf_persistent.h"

#define MAX_MODULES	1024

/* Those that came after us, and are still there. A free place has no @module. */
static struct arrival {
	const struct module *module;
	u64 time;
} arrivals[MAX_MODULES];

/* Any other had come by this time: our own load, or the last that found no place. */
static u64 others_since;
static DEFINE_MUTEX(arrivals_lock);

static struct arrival *place_of(const struct module *module)
{
	unsigned int i;

	lockdep_assert_held(&arrivals_lock);
	for (i = 0; i < MAX_MODULES; i++)
		if (arrivals[i].module == module)
			return &arrivals[i];
	return NULL;
}

/* A module has its memory before COMING, and none of its code has run. GOING always follows. */
static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct arrival *place;

	/* For LIVE too: its init text must not be freed while a query looks at it. */
	mutex_lock(&arrivals_lock);
	if (state == MODULE_STATE_COMING) {
		place = place_of(NULL);
		if (place)
			*place = (struct arrival) { module, ktime_get_boottime_ns() };
		else
			others_since = ktime_get_boottime_ns();
	} else if (state == MODULE_STATE_GOING) {
		place = place_of(module);
		if (place)
			place->module = NULL;
	}
	mutex_unlock(&arrivals_lock);
	return NOTIFY_DONE;
}

/* Before any notifier that may call into the module. */
static struct notifier_block notifier = { .notifier_call = on_module, .priority = INT_MAX };

static bool describe(const struct arrival *arrival, struct persistent_module *arg)
{
#ifdef HAVE_MODULES
	const struct module *module = arrival->module;

	if (!module || strcmp(module->name, arg->name))
		return false;
	arg->since = arrival->time;
	arg->text = module_text(module, false, &arg->text_size);
	if (READ_ONCE(module->state) == MODULE_STATE_COMING)
		arg->init = module_text(module, true, &arg->init_size);
	return true;
#else
	return false;
#endif
}

int persistent_modules_query(struct persistent_module *arg, bool with_addresses)
{
	unsigned int i;

	if (arg->flags || strnlen(arg->name, sizeof(arg->name)) == sizeof(arg->name))
		return -EINVAL;
	memset_after(arg, 0, name);

	if (mutex_lock_interruptible(&arrivals_lock))
		return -ERESTARTSYS;
	arg->since = others_since;
	for (i = 0; i < MAX_MODULES; i++)
		if (describe(&arrivals[i], arg))
			break;
	mutex_unlock(&arrivals_lock);
	if (!with_addresses)
		memset_after(arg, 0, since);
	return 0;
}

int __init persistent_modules_init(void)
{
	int err = register_module_notifier(&notifier);

	/* Only now, or a module that came in between would seem older than it is. */
	mutex_lock(&arrivals_lock);
	others_since = ktime_get_boottime_ns();
	mutex_unlock(&arrivals_lock);
	return err;
}

void persistent_modules_exit(void)
{
	unregister_module_notifier(&notifier);
}
