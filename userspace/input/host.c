// SPDX-License-Identifier: GPL-2.0
/* What sysfs and /proc know of a port. A key is left out if its file is. */
#include <limits.h>
#include <net/if.h>

#include "input/input.h"

#define NET	"/sys/class/net/%s/"
#define PORT	"/sys/class/infiniband/%.*s/ports/%s/"
#define CONF	"/proc/sys/net/ipv4/conf/%s/%s"
#define GIDS	256

/* The first line of a file, until the next call; or NULL. */
static __printf(1, 2) const char *line_of(const char *format, ...)
{
	static char line[128];
	char path[PATH_MAX];
	va_list args;
	FILE *file;
	bool found;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	found = fgets(line, sizeof(line), file);
	fclose(file);
	return found ? strtok(line, "\n") : NULL;
}

/* -1 if there is no such file. */
#define number_of(...) strtod(line_of(__VA_ARGS__) ?: "-1", NULL)

static void put_known(struct nlmsghdr *to, unsigned int id, double value)
{
	if (value >= 0)
		mnl_attr_put_u32(to, id, value);
}

struct pcie {
	double mts, width;
};

static struct pcie pcie_of(const char *device, const char *which)
{
	return (struct pcie){
		1000 * number_of("%s/%s_link_speed", device, which),
		number_of("%s/%s_link_width", device, which),
	};
}

/* A link joins a device to the bridge above it, which reports it too. So every
 * other device on the way up is the lower end of one.
 */
static void put_pcie(struct nlmsghdr *to, const char *bus)
{
	struct pcie nic, now, own, slot, least = {};
	char link[PATH_MAX], path[PATH_MAX], name[32], *cut;
	unsigned int vendor;
	bool limit = false;

	snprintf(link, sizeof(link), "/sys/bus/pci/devices/%.32s", bus);
	if (!realpath(link, path))
		return;
	vendor = number_of("%s/vendor", path);
	sprintf(name, "%04x:%04x", vendor,
		(unsigned int)number_of("%s/device", path));
	mnl_attr_put_strz(to, A(PCI_ID), name);
	nic = pcie_of(path, "max");
	for (; (now = pcie_of(path, "current")).mts > 0 && now.width > 0;
	     *strrchr(path, '/') = '\0') {
		own = pcie_of(path, "max");
		cut = strrchr(path, '/');
		*cut = '\0';
		if (least.mts && now.mts * now.width >= least.mts * least.width)
			continue;
		least = now;
		snprintf(name, sizeof(name), "%s", cut + 1);
		slot = pcie_of(path, "max");
		limit = slot.mts > 0 && now.mts >= fmin(own.mts, slot.mts) &&
			now.width >= fmin(own.width, slot.width);
	}
	if (!least.mts || nic.mts <= 0)
		return;
	put_known(to, A(PCIE_SPEED_MTS), least.mts);
	put_known(to, A(PCIE_WIDTH), least.width);
	put_known(to, A(PCIE_MAX_SPEED_MTS), nic.mts);
	put_known(to, A(PCIE_MAX_WIDTH), nic.width);
	mnl_attr_put_strz(to, A(PCIE_DEVICE), name);
	if (limit)
		mnl_attr_put(to, A(PCIE_SLOT_LIMIT), 0, "");
}

static void put_sysctl(struct nlmsghdr *to, unsigned int id, const char *dev)
{
	const char *key = schema_row.fields[id].key;
	double all = number_of(CONF, "all", key);

	put_known(to, id, fmax(all, number_of(CONF, dev, key)));
}

/* From the main routing table, as a list of addresses would wait for RTNL. */
static void put_subnet(struct nlmsghdr *to, const char *dev, uint32_t address)
{
	FILE *routes = fopen("/proc/net/route", "re");
	unsigned int subnet, gateway, mask;
	char line[256], name[IFNAMSIZ];
	int bits = -1;

	put_sysctl(to, A(ARP_IGNORE), dev);
	put_sysctl(to, A(ARP_FILTER), dev);
	put_sysctl(to, A(RP_FILTER), dev);
	if (!routes)
		return;
	while (fgets(line, sizeof(line), routes)) {
		if (sscanf(line, "%15s %x %x %*x %*d %*d %*d %x", name, &subnet,
			   &gateway, &mask) == 4 && !strcmp(name, dev) &&
		    !gateway && mask && (address & mask) == subnet)
			bits = fmax(bits, __builtin_popcount(mask));
	}
	fclose(routes);
	put_known(to, A(PREFIX_LEN), bits);
}

static void put_address(struct nlmsghdr *to, const char *link)
{
	const char *port = strchrnul(link, '/'), *line;
	int len = port - link, at, best = -1;
	struct in6_addr gid, chosen = {};
	char dev[IFNAMSIZ];

	for (at = 0; at < GIDS && !IN6_IS_ADDR_V4MAPPED(&chosen); at++) {
		line = line_of(PORT "gid_attrs/types/%d", len, link, port, at);
		if (!line || strcmp(line, "RoCE v2"))
			continue;
		line = line_of(PORT "gids/%d", len, link, port, at);
		if (line && address_parse(line, &gid) &&
		    !IN6_IS_ADDR_LINKLOCAL(&gid) &&
		    (best < 0 || IN6_IS_ADDR_V4MAPPED(&gid))) {
			best = at;
			chosen = gid;
		}
	}
	line = line_of(PORT "gid_attrs/ndevs/%d", len, link, port, best);
	if (!line)
		return;
	snprintf(dev, sizeof(dev), "%s", line);
	put_known(to, A(GID_INDEX), best);
	mnl_attr_put(to, A(ADDRESS), sizeof(chosen), &chosen);
	mnl_attr_put_strz(to, A(ADDRESS_DEV), dev);
	if (IN6_IS_ADDR_V4MAPPED(&chosen))
		put_subnet(to, dev, chosen.s6_addr32[3]);
}

/* Only DOCA-OFED has these files. */
static void put_cnp_mask(struct nlmsghdr *to, unsigned int id, const char *dev,
			 const char *side)
{
	int prio, mask = 0, on = 0;

	for (prio = 0; prio < PRIOS && on >= 0; prio++) {
		on = number_of(NET "ecn/%s/enable/%d", dev, side, prio);
		mask |= (on > 0) << prio;
	}
	put_known(to, id, on < 0 ? -1 : mask);
}

struct row *host_describe(const struct row *port)
{
	const char *dev = row_str(port, A(NETDEV));
	struct nlmsghdr *to = row_extend(port);
	struct row *row;

	if (row_has(port, A(BUS)))
		put_pcie(to, row_str(port, A(BUS)));
	/* sysfs shows one namespace, which need not be the caller's. */
	if (!row_has(port, A(NETNS)) &&
	    number_of(NET "ifindex", dev) == row_uint(port, A(IFINDEX))) {
		put_known(to, A(ADMIN_UP),
			  (int)number_of(NET "flags", dev) & IFF_UP);
		put_known(to, A(CARRIER_DOWNS),
			  number_of(NET "carrier_down_count", dev));
		put_cnp_mask(to, A(CNP_SEND_MASK), dev, "roce_np");
		put_cnp_mask(to, A(CNP_OBEY_MASK), dev, "roce_rp");
		if (row_has(port, A(LINK)))
			put_address(to, row_str(port, A(LINK)));
	}
	row = row_end(to);
	row->when = port->when;
	return row;
}
