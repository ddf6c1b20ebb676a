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

#define pointer_to(value) typeof(typeof(value) *)

/* These declare their item. for_each() also declares its index, item_at, and
 * initialises the item because gcc 8 cannot take const away from a type.
 */
#define for_each(item, array, count)					\
	for (size_t item##_at = 0, item##_busy = 0;			\
	     !item##_busy && item##_at < (count); item##_at++)		\
		for (__auto_type item = (array)[item##_at]; (item##_busy ^= 1);)
#define for_each_ptr(item, array, count)				\
	for (pointer_to(*(array)) item = (array);			\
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
