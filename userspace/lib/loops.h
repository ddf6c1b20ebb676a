/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays and loops. These use their arguments more than once. */
#ifndef ROCETEL_LOOPS_H
#define ROCETEL_LOOPS_H

/* Add an element to an array that grow() manages, and give its place. */
#define push(array, count)						\
	((array) = grow(array, count, sizeof(*(array))), &(array)[(count)++])

/* qsort() may not be given NULL, even with a count of 0. */
#define sort_array(array, count, compare)				\
	((count) ? qsort(array, count, sizeof(*(array)), compare) : (void)0)

/* These declare their item. for_each() also declares its index, item_at. */
#define for_each(item, array, count)					\
	for (size_t item##_at = 0, item##_once = 1; item##_once--;)	\
		for (typeof((void)0, *(array)) item;			\
		     item##_at < (count) && (item = (array)[item##_at], true); \
		     item##_at++)
#define for_each_ptr(item, array, count)				\
	for (typeof((array) + 0) item = (array);			\
	     (size_t)(item - (array)) < (count); item++)

/* Shorten an array to the items that pass a test, which may look at the item
 * before.
 */
#define keep_if(item, array, count, test)				\
	do {								\
		size_t item##s_kept = 0;				\
		for_each(item, array, count)				\
			if (test)					\
				(array)[item##s_kept++] = item;		\
		(count) = item##s_kept;					\
	} while (0)

#define for_each_row(item, rows) for_each(item, (rows)->row, (rows)->count)
#define for_each_attr(attr, list)					\
	for (struct attrs attr##s_left = (list); attr##s_left.next;	\
	     attr##s_left.next = NULL)					\
		for (const struct nlattr *attr;				\
		     (attr = attrs_next(&attr##s_left));)

#endif
