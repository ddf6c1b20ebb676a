// SPDX-License-Identifier: GPL-2.0
/* A probe in a module that we must not link to, or keep from being unloaded. It
 * is attached whenever that module is there, whichever of us was loaded first.
 */
#include <linux/module.h>

#include "compat/internals.h"

static DEFINE_MUTEX(attach_lock);

/* It may fail: the module is not there, or has no such function. */
static void set_attached(struct rocetel_module_probe *probe, bool attached)
{
	mutex_lock(&attach_lock);
	if (attached && !probe->attached) {
		probe->probe = probe->pattern;
		probe->attached = !register_kretprobe(&probe->probe);
	} else if (!attached && probe->attached) {
		unregister_kretprobe(&probe->probe);
		probe->attached = false;
	}
	mutex_unlock(&attach_lock);
}

static int module_event(struct notifier_block *notifier, unsigned long state,
			void *data)
{
	struct rocetel_module_probe *probe;
	const struct module *module = data;

	probe = container_of(notifier, typeof(*probe), notifier);
	if (!strcmp(module->name, probe->module) &&
	    (state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING))
		set_attached(probe, state == MODULE_STATE_LIVE);
	return NOTIFY_DONE;
}

void rocetel_module_probe_start(struct rocetel_module_probe *probe)
{
	probe->notifier.notifier_call = module_event;
	register_module_notifier(&probe->notifier);
	set_attached(probe, true);
}

void rocetel_module_probe_stop(struct rocetel_module_probe *probe)
{
	unregister_module_notifier(&probe->notifier);
	set_attached(probe, false);
}

/* Calls that were missed since this was last asked. */
unsigned long rocetel_module_probes_missed(struct rocetel_module_probe *probes,
					   int count)
{
	unsigned long missed = 0;

	while (count--)
		missed += xchg(&probes[count].probe.nmissed, 0) +
			  xchg(&probes[count].probe.kp.nmissed, 0);
	return missed;
}
