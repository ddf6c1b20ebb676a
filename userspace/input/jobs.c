// SPDX-License-Identifier: GPL-2.0
/* Name the job and the pod, from the facts that the module keeps. */
#include <dirent.h>
#include <limits.h>

#include "input/names.h"

#define RESCAN_SECONDS	2
#define MAX_NAMES	4096
#define ID_LEN		64
#define HEX		"0123456789abcdef"

/* A server remembers these after the kubelet has removed their logs. */
static struct name {
	char key[ID_LEN + 1];	/* a pod's UID, or a container's id */
	char name[256], namespace[64];
} *names;
static size_t name_count, names_seen;

static struct name *name_find(const char *key)
{
	for_each_ptr(name, names, name_count) {
		if (!strcmp(name->key, key))
			return name;
	}
	return NULL;
}

static void name_keep(const struct name *name)
{
	if (name_find(name->key))
		return;
	if (name_count < MAX_NAMES)
		*push(names, name_count) = *name;
	else
		names[names_seen++ % MAX_NAMES] = *name;
}

/* NAMESPACE_POD_UID. Kubernetes allows "_" in none of the three. */
static void take_pod(const char *folder)
{
	struct name pod;

	if (sscanf(folder, "%63[^_]_%255[^_]_%36[-" HEX "]", pod.namespace,
		   pod.name, pod.key) == 3)
		name_keep(&pod);
}

/* POD_NAMESPACE_CONTAINER-ID.log. It links into its pod's folder, which only
 * root may list on newer nodes.
 */
static void take_container(DIR *dir, const char *link)
{
	char target[PATH_MAX] = "", *id;
	struct name container = {};

	if (sscanf(link, "%*[^_]_%*[^_]_%255[^.]", container.name) != 1)
		return;
	id = strrchr(container.name, '-');
	if (id && strlen(id + 1) == ID_LEN) {
		*id = '\0';
		strcpy(container.key, id + 1);
		name_keep(&container);
	}
	if (readlinkat(dirfd(dir), link, target, sizeof(target) - 1) > 0 &&
	    strstr(target, "/pods/"))
		take_pod(strstr(target, "/pods/") + strlen("/pods/"));
}

static void scan_logs(const char *path, bool pods)
{
	DIR *dir = opendir(path);
	struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		if (pods)
			take_pod(entry->d_name);
		else
			take_container(dir, entry->d_name);
	}
	if (dir)
		closedir(dir);
}

static const struct name *name_of(const char *key)
{
	static double due;

	if (!name_find(key) && monotonic_seconds() >= due) {
		scan_logs("/var/log/pods", true);
		scan_logs("/var/log/containers", false);
		due = monotonic_seconds() + RESCAN_SECONDS;
	}
	return name_find(key);
}

/* kubepods[-QOS]-podUID.slice or kubepods/[QOS/]podUID, and below that a folder
 * with the container's id in its name.
 */
static void put_pod(struct nlmsghdr *to, const char *cgroup)
{
	const char *at = strstr(cgroup, "kubepods");
	char key[ID_LEN + 1] = "", *mark;
	const struct name *name;

	while (at && strlen(key) < 32 && (at = strstr(at + 1, "pod")))
		sscanf(at, "pod%36[-_" HEX "]", key);
	if (!at)
		return;
	while ((mark = strchr(key, '_')))
		*mark = '-';
	mnl_attr_put_strz(to, A(POD_UID), key);
	name = name_of(key);
	if (name) {
		mnl_attr_put_strz(to, A(POD), name->name);
		mnl_attr_put_strz(to, A(NAMESPACE), name->namespace);
	}

	while ((at = strpbrk(at + 1, "/-:")) && strspn(at + 1, HEX) != ID_LEN)
		;
	name = at && sscanf(at + 1, "%64s", key) == 1 ? name_of(key) : NULL;
	if (name)
		mnl_attr_put_strz(to, A(CONTAINER), name->name);
}

/* A process can write its environment, so that is only the second choice. */
static void put_slurm(struct nlmsghdr *to, unsigned int id, const char *path,
		      const struct row *row)
{
	unsigned int env = id == A(JOB) ? A(ENV_JOB) : A(ENV_STEP);
	const char *at = strstr(path, id == A(JOB) ? "/job_" : "/step_");
	char text[32] = "";

	if (at && id == A(JOB))
		sscanf(at, "/job_%31[0-9]", text);
	else if (at)
		sscanf(at, "/step_%31[^/]", text);
	if (!*text && row_has(row, env))
		sprintf(text, "%ju", (uintmax_t)row_uint(row, env));
	if (*text)
		mnl_attr_put_strz(to, id, text);
}

static void put_names(struct nlmsghdr *to, const struct row *row)
{
	const char *cgroup = row_str(row, A(COMMON_CGROUP)) ?:
			     row_str(row, A(CGROUP)) ?: "";
	const char *slurm;

	/* There, users name the folders themselves. */
	if (strstr(cgroup, "/user@"))
		cgroup = "";
	slurm = strstr(cgroup, "slurm") ?: "";
	if (!*slurm && !strstr(cgroup, "kubepods") && !row_has(row, A(ENV_JOB)))
		return;
	put_slurm(to, A(JOB), slurm, row);
	put_slurm(to, A(STEP), slurm, row);
	put_pod(to, cgroup);
}

/* A job's QPs come in runs, and naming costs more than all else in a row. */
struct row *job_describe(const struct row *row)
{
	static struct nlmsghdr found[1024 / NLMSG_HDRLEN];
	static struct row *last;
	struct nlmsghdr *to;
	size_t len;

	if (!last || last->when != row->when ||
	    !row_same(last, row, A(CGROUP), A(COMMON_CGROUP), A(ENV_JOB),
		      A(ENV_STEP))) {
		row_free(last);
		last = row_copy(row);
		put_names(mnl_nlmsg_put_header(found), row);
	}
	len = found->nlmsg_len - NLMSG_HDRLEN;
	if (!len)
		return NULL;
	to = row_extend(row);
	memcpy(mnl_nlmsg_put_extra_header(to, len), found + 1, len);
	return row_end(to);
}
