// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#include "model/params.h"
#include "model/poller.h"

struct rocetel_param rocetel_params[ROCETEL_A_PARAMS_MAX + 1] __read_mostly = {
	[ROCETEL_A_PARAMS_INTERVAL_MS] = { 1000, 10, 3600000 },
	[ROCETEL_A_PARAMS_BUDGET_PERMILLE] = { 10, 1, 1000 },
	[ROCETEL_A_PARAMS_FAST_MS] = { 10, 1, 1000 },
	[ROCETEL_A_PARAMS_BURST_MS] = { 2000, 0, 60000 },
	[ROCETEL_A_PARAMS_STORM_MS] = { 100, 10, 60000 },
	[ROCETEL_A_PARAMS_CNP_SURGE_RATE] = { 1000, 1, UINT_MAX },
	[ROCETEL_A_PARAMS_LOSS_RATE] = { 1, 1, UINT_MAX },
	[ROCETEL_A_PARAMS_EVENT_RATE] = { 1000, 1, 100000 },
	[ROCETEL_A_PARAMS_QUERY_RATE] = { 1000, 1, 100000 },
	[ROCETEL_A_PARAMS_QUERY_QPS] = { 1, 0, 2 },
	[ROCETEL_A_PARAMS_FLOW_TIMEOUT_MS] = { 60000, 100, 86400000 },
	[ROCETEL_A_PARAMS_PROBES] = { 1, 0, 1 },
	[ROCETEL_A_PARAMS_MAX_PORTS] = { 1024, 1, 65536 },
	[ROCETEL_A_PARAMS_MAX_QPS] = { 524288, 1, 16777216 },
	[ROCETEL_A_PARAMS_MAX_CLOSED_QPS] = { 8192, 0, 1048576 },
	[ROCETEL_A_PARAMS_MAX_OWNERS] = { 1024, 1, 65536 },
	[ROCETEL_A_PARAMS_MAX_FLOWS] = { 65536, 0, 4194304 },
	[ROCETEL_A_PARAMS_HISTORY_LEN] = { 1024, 16, 262144 },
};

static int number_set(const char *text, const struct kernel_param *kp)
{
	struct rocetel_param *param = kp->arg;
	unsigned int value;

	if (kstrtouint(text, 0, &value) || value < param->min ||
	    value > param->max) {
		pr_err("%s takes a whole number from %u to %u\n", kp->name,
		       param->min, param->max);
		return -EINVAL;
	}
	WRITE_ONCE(param->value, value);
	rocetel_pollers_reschedule();
	return 0;
}

static int number_get(char *buffer, const struct kernel_param *kp)
{
	const struct rocetel_param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%u\n", param->value);
}

static const struct kernel_param_ops number_ops = {
	.set = number_set,
	.get = number_get,
};

#define PARAM(id) (&rocetel_params[ROCETEL_A_PARAMS_##id])

module_param_cb(interval_ms, &number_ops, PARAM(INTERVAL_MS), 0644);
MODULE_PARM_DESC(interval_ms, "Time between reads of a quiet port");
module_param_cb(budget_permille, &number_ops, PARAM(BUDGET_PERMILLE), 0644);
MODULE_PARM_DESC(budget_permille, "Thousandths of a core for polling");
module_param_cb(fast_ms, &number_ops, PARAM(FAST_MS), 0644);
MODULE_PARM_DESC(fast_ms, "Time between reads of a troubled port");
module_param_cb(burst_ms, &number_ops, PARAM(BURST_MS), 0644);
MODULE_PARM_DESC(burst_ms, "How long fast sampling outlasts trouble");
module_param_cb(storm_ms, &number_ops, PARAM(STORM_MS), 0644);
MODULE_PARM_DESC(storm_ms, "Shortest pause storm");
module_param_cb(cnp_surge_rate, &number_ops, PARAM(CNP_SURGE_RATE), 0644);
MODULE_PARM_DESC(cnp_surge_rate, "CNPs a second that make a surge");
module_param_cb(loss_rate, &number_ops, PARAM(LOSS_RATE), 0644);
MODULE_PARM_DESC(loss_rate, "Signs of loss a second that make an event");
module_param_cb(event_rate, &number_ops, PARAM(EVENT_RATE), 0644);
MODULE_PARM_DESC(event_rate, "Most events a second, of each class");
module_param_cb(query_rate, &number_ops, PARAM(QUERY_RATE), 0644);
MODULE_PARM_DESC(query_rate, "Most QP queries a second on a NIC");
module_param_cb(query_qps, &number_ops, PARAM(QUERY_QPS), 0644);
MODULE_PARM_DESC(query_qps, "Query QPs: 0 never, 1 if safe, 2 if at mild risk");
module_param_cb(flow_timeout_ms, &number_ops, PARAM(FLOW_TIMEOUT_MS), 0644);
MODULE_PARM_DESC(flow_timeout_ms, "Idle time that ends a flow");
module_param_cb(probes, &number_ops, PARAM(PROBES), 0444);
MODULE_PARM_DESC(probes, "Follow QPs with kprobes");
module_param_cb(max_ports, &number_ops, PARAM(MAX_PORTS), 0444);
MODULE_PARM_DESC(max_ports, "Most ports");
module_param_cb(max_qps, &number_ops, PARAM(MAX_QPS), 0444);
MODULE_PARM_DESC(max_qps, "Most open QPs");
module_param_cb(max_closed_qps, &number_ops, PARAM(MAX_CLOSED_QPS), 0444);
MODULE_PARM_DESC(max_closed_qps, "Most closed QPs on record");
module_param_cb(max_owners, &number_ops, PARAM(MAX_OWNERS), 0444);
MODULE_PARM_DESC(max_owners, "Most owners");
module_param_cb(max_flows, &number_ops, PARAM(MAX_FLOWS), 0444);
MODULE_PARM_DESC(max_flows, "Most flows");
module_param_cb(history_len, &number_ops, PARAM(HISTORY_LEN), 0444);
MODULE_PARM_DESC(history_len, "Size of each port's recorder, in 960 bytes");

#define SEPARATORS ", \t\n"

static DEFINE_SPINLOCK(exclude_lock);
static char exclude[ROCETEL_EXCLUDE_LEN];

static int exclude_set(const char *text, const struct kernel_param *kp)
{
	if (strlen(text) >= sizeof(exclude)) {
		pr_err("exclude takes at most %zu characters\n",
		       sizeof(exclude) - 1);
		return -ENOSPC;
	}
	spin_lock(&exclude_lock);
	strscpy(exclude, text, sizeof(exclude));
	strim(exclude);
	spin_unlock(&exclude_lock);
	return 0;
}

void rocetel_exclude_list(char list[ROCETEL_EXCLUDE_LEN])
{
	spin_lock(&exclude_lock);
	strscpy(list, exclude, sizeof(exclude));
	spin_unlock(&exclude_lock);
}

static int exclude_get(char *buffer, const struct kernel_param *kp)
{
	rocetel_exclude_list(buffer);
	return strlcat(buffer, "\n", PAGE_SIZE);
}

static const struct kernel_param_ops exclude_ops = {
	.set = exclude_set,
	.get = exclude_get,
};

module_param_cb(exclude, &exclude_ops, NULL, 0644);
MODULE_PARM_DESC(exclude,
		 "Netdevs, RDMA devices or PCI addresses never to be touched");

static bool word_is(const char *word, size_t len, const char *name)
{
	return len && strlen(name) == len && !strncasecmp(word, name, len);
}

bool rocetel_excluded(const char *name)
{
	bool found = false;
	const char *word;
	size_t len;

	spin_lock(&exclude_lock);
	for (word = exclude; *word && !found; word += len) {
		word += strspn(word, SEPARATORS);
		len = strcspn(word, SEPARATORS);
		/* lspci leaves out the domain, and rdma adds the port. */
		found = word_is(word, strcspn(word, "/" SEPARATORS), name) ||
			(str_has_prefix(name, "0000:") &&
			 word_is(word, len, name + strlen("0000:")));
	}
	spin_unlock(&exclude_lock);
	return found;
}
