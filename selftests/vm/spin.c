// SPDX-License-Identifier: GPL-2.0
/* An idle guest's clock follows the host's. Keep the CPU busy, at the lowest
 * priority, so that under -icount only instructions move the clock. The
 * emulator counts a nop without running it, so with a few of them an idle
 * second costs the host less than one. With many, the clock would leap at each
 * file access.
 */
int main(void)
{
	for (;;)
		__asm__("nop; nop; nop; nop; nop; nop; nop");
}
