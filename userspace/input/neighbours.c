// SPDX-License-Identifier: GPL-2.0
/* The GPU beside a port, and the switch at its other end. */
#include <glob.h>
#include <limits.h>

#include "input/document.h"
#include "input/names.h"

#define PCI		"/sys/bus/pci/devices/"
#define LLDP_SOCKET	"/run/lldpd.socket"
#define LLDP_COMMAND	"PATH=$PATH:/usr/sbin timeout 3 " \
			"lldpcli -f json0 show neighbors 2>/dev/null"
#define LLDP_SECONDS	30
#define MAX_NAME	255

static unsigned int pci_number(const char *device, const char *name)
{
	unsigned int number = 0;
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", device, name);
	file = fopen(path, "re");
	if (file && fscanf(file, "%x", &number) != 1)
		number = 0;
	if (file)
		fclose(file);
	return number;
}

/* A display controller or an accelerator, but not a BMC's ASPEED or Matrox. */
static bool is_gpu(const char *device)
{
	unsigned int class = pci_number(device, "class") >> 16, vendor;

	if (class != 0x03 && class != 0x12)
		return false;
	vendor = pci_number(device, "vendor");
	return vendor != 0x1a03 && vendor != 0x102b;
}

/* How many PCI buses and bridges two paths have in common. */
static int shared_hops(const char *a, const char *b)
{
	bool pci = false;
	int hops = 0;

	for (; *a && *a == *b; a++, b++) {
		hops += pci && *a == '/';
		pci |= !strncmp(a, "/pci", 4);
	}
	return hops;
}

static void put_gpu(struct nlmsghdr *to, const char *bus)
{
	static char **gpus;
	static size_t count;
	static glob_t all;
	char link[PATH_MAX], nic[PATH_MAX];
	const char *best = NULL;
	int most = 0;

	snprintf(link, sizeof(link), PCI "%s", bus);
	if (!realpath(link, nic))
		return;
	if (!all.gl_pathc && !glob(PCI "*", 0, NULL, &all)) {
		for_each(device, all.gl_pathv, all.gl_pathc) {
			if (is_gpu(device) && realpath(device, link))
				*push(gpus, count) = must(strdup(link));
		}
	}
	for_each(gpu, gpus, count) {
		if (shared_hops(nic, gpu) > most) {
			most = shared_hops(nic, gpu);
			best = gpu;
		}
	}
	if (best)
		mnl_attr_put_strz(to, A(GPU), strrchr(best, '/') + 1);
}

/* In this format every member but a plain value is an array. */
static yajl_val first(yajl_val object, const char *key)
{
	yajl_val array = get_member(object, key);

	return YAJL_IS_ARRAY(array) && array->u.array.len ?
	       array->u.array.values[0] : NULL;
}

static const char *text_in(yajl_val object, const char *key)
{
	yajl_val value = get_member(object, key);

	return YAJL_GET_STRING(value) ?: "";
}

static yajl_val lldp_neighbours(void)
{
	static yajl_val root;
	static double due;
	char *text = NULL;
	size_t size = 0;
	FILE *lldpcli;

	if (monotonic_seconds() >= due) {
		yajl_tree_free(root);
		root = NULL;
		lldpcli = access(LLDP_SOCKET, F_OK) ? NULL :
			  popen(LLDP_COMMAND, "re");
		if (lldpcli && getdelim(&text, &size, '\0', lldpcli) > 0)
			root = yajl_tree_parse(text, NULL, 0);
		if (lldpcli)
			pclose(lldpcli);
		free(text);
		due = monotonic_seconds() + LLDP_SECONDS;
	}
	return get_member(first(root, "lldp"), "interface");
}

static void put_name(struct nlmsghdr *to, unsigned int id, yajl_val best,
		     yajl_val other)
{
	const char *name = text_in(*text_in(best, "value") ? best : other,
				   "value");

	if (*name)
		mnl_attr_put_strz(to, id, strndupa(name, MAX_NAME));
}

static void put_switch(struct nlmsghdr *to, const char *netdev)
{
	yajl_val all = lldp_neighbours(), chassis, port, id;

	if (!YAJL_IS_ARRAY(all))
		return;
	for_each(one, all->u.array.values, all->u.array.len) {
		if (strcmp(text_in(one, "name"), netdev))
			continue;
		chassis = first(one, "chassis");
		put_name(to, A(SWITCH), first(chassis, "name"),
			 first(chassis, "id"));
		/* A switch that gives a MAC address describes the port too. */
		port = first(one, "port");
		id = first(port, "id");
		put_name(to, A(SWITCH_PORT),
			 strcmp(text_in(id, "type"), "mac") ?
			 id : first(port, "descr"), id);
		return;
	}
}

struct row *neighbours_describe(const struct row *port)
{
	struct nlmsghdr *to = row_extend(port);

	if (row_has(port, A(BUS)))
		put_gpu(to, row_str(port, A(BUS)));
	/* lldpd knows the names of one namespace. */
	if (row_has(port, A(NETDEV)) && !row_has(port, A(NETNS)))
		put_switch(to, row_str(port, A(NETDEV)));
	return row_end(to);
}
