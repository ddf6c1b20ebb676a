// SPDX-License-Identifier: GPL-2.0
/* The file is a version line, then a line for each change. It is under /run
 * because a reboot undoes everything in it.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "cmd/track/record.h"

#define FOLDER "/run/rocetel"
#define PATH FOLDER "/changes"
#define NEW_PATH PATH ".new"
#define HEADING "rocetel changes 1\n"
/* The kernel gives the first PID namespace this inode. */
#define HOST_PID_NAMESPACE 0xeffffffc
/* STATX_ATTR_MOUNT_ROOT, which EL 8's headers lack. */
#define MOUNT_ROOT 0x2000

static const char *const kind_names[] = {
	[CHANGE_UNDONE] = "undone",
	[CHANGE_ENABLED] = "enabled",
	[CHANGE_TRACKED] = "tracked",
	[CHANGE_HUNTED] = "hunted",
};

static _Noreturn void fail(void)
{
	die("cannot keep the record of changes in " FOLDER ": %s: %s",
	    strerror(errno), errno == EACCES || errno == EPERM ?
	    "run as root" : "make room there, writable by root");
}

static void lock(void)
{
	int folder;

	if (mkdir(FOLDER, 0700) && errno != EEXIST)
		fail();
	folder = open(FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		fail();
	if (flock(folder, LOCK_EX | LOCK_NB))
		die("another rocetel is tracking or hunting QPs: wait for it, or interrupt it");
}

static bool in_container(void)
{
	struct stat pids, ours, hosts;

	if (!stat("/proc/self/ns/pid", &pids) &&
	    pids.st_ino != HOST_PID_NAMESPACE)
		return true;
	return !stat("/run", &ours) && !stat("/proc/1/root/run", &hosts) &&
	       (ours.st_dev != hosts.st_dev || ours.st_ino != hosts.st_ino);
}

void record_require_lasting(void)
{
	struct statx folder = {};

	statx(AT_FDCWD, FOLDER, 0, 0, &folder);
	if (in_container() && !(folder.stx_attributes & MOUNT_ROOT))
		die("the record of changes would be lost with this container: mount the host's %s here, or run this on the host",
		    FOLDER);
}

static void remember(struct record *record, const struct change *change)
{
	struct change *last;

	last = record->count ? &record->change[record->count - 1] : NULL;
	if (last && link_same(last->link, change->link) &&
	    last->number == change->number && last->qp_id == change->qp_id) {
		*last = *change;
		return;
	}
	*push(record->change, record->count) = *change;
}

static bool parse(const char *line, struct change *change)
{
	char kind[16];

	if (sscanf(line, "%15s %u %u %u %u %" SCNu64 " %" SCNu64, kind,
		   &change->link.index, &change->link.port, &change->number,
		   &change->set, &change->epoch, &change->qp_id) != 7)
		return false;
	for (change->kind = 0; change->kind < ARRAY_SIZE(kind_names);
	     change->kind++)
		if (!strcmp(kind, kind_names[change->kind]))
			return true;
	return false;
}

static void load(struct record *record, FILE *file)
{
	struct change change;
	char line[160];

	if (!fgets(line, sizeof(line), file) || strcmp(line, HEADING))
		die(PATH " is from another version of rocetel: run that version's \"qp untrack\", or unbind with rdma(8) and remove the file");
	while (fgets(line, sizeof(line), file)) {
		/* An unfinished last line is of a change that was not made. */
		if (feof(file))
			break;
		if (!parse(line, &change))
			die(PATH " is damaged: unbind with rdma(8) and remove the file");
		remember(record, &change);
	}
}

static void put(int file, const struct change *change)
{
	if (dprintf(file, "%s %u %u %u %u %" PRIu64 " %" PRIu64 "\n",
		    kind_names[change->kind], change->link.index,
		    change->link.port, change->number, change->set,
		    change->epoch, change->qp_id) < 0)
		fail();
}

void record_open(struct record *record)
{
	FILE *file;

	*record = (struct record){ .file = -1 };
	lock();
	file = fopen(PATH, "re");
	if (!file && errno != ENOENT)
		fail();
	if (file) {
		load(record, file);
		fclose(file);
	}
	record_save(record);
}

void record_add(struct record *record, const struct change *change)
{
	put(record->file, change);
	remember(record, change);
}

void record_save(struct record *record)
{
	if (record->file >= 0)
		close(record->file);
	record->file = open(NEW_PATH, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
			    0600);
	if (record->file < 0 || dprintf(record->file, HEADING) < 0)
		fail();
	keep_if(change, record->change, record->count,
		change.kind != CHANGE_UNDONE);
	for_each_ptr(change, record->change, record->count)
		put(record->file, change);
	if (rename(NEW_PATH, PATH))
		fail();
}
