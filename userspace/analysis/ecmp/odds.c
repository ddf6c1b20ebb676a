// SPDX-License-Identifier: GPL-2.0
#include "analysis/ecmp/ecmp.h"

/* A spread is even when the worst path expects at most this times its share. */
#define EVEN_SPREAD	1.5
/* Past this, independent Poisson loads are quicker and almost as good. */
#define EXACT_FLOWS	64
#define NEGLIGIBLE	(1 / 1e9)

double odds_of_collision(unsigned int flows, unsigned int paths)
{
	double apart = 1;

	if (flows > paths)
		return 1;
	for (unsigned int i = 0; i < flows; i++)
		apart *= 1 - (double)i / paths;
	return 1 - apart;
}

/* Multiply polynomials in place, dropping the terms above @degree. */
static void multiply(double *into, const double *by, unsigned int degree)
{
	double product[EXACT_FLOWS + 1] = {};
	unsigned int i, j;

	for (i = 0; i <= degree; i++)
		for (j = 0; i + j <= degree; j++)
			product[i + j] += into[i] * by[j];
	memcpy(into, product, sizeof(product));
}

/* The chance that no path gets more than @most flows is flows! times the
 * coefficient of x^flows in (sum over j <= most of (x / paths)^j / j!)^paths.
 */
static double exact_at_most(unsigned int most, unsigned int flows,
			    unsigned int paths)
{
	double base[EXACT_FLOWS + 1] = { 1 };
	double all[EXACT_FLOWS + 1] = { 1 };

	for (unsigned int j = 1; j <= most; j++)
		base[j] = base[j - 1] / j / paths;
	for (unsigned int j = paths; j; j >>= 1) {
		if (j & 1)
			multiply(all, base, flows);
		multiply(base, base, flows);
	}
	return all[flows] * tgamma(flows + 1);
}

static double exact_worst(unsigned int flows, unsigned int paths)
{
	double worst = 0, above = 1;
	unsigned int most;

	for (most = 0; most < flows && above > NEGLIGIBLE; most++) {
		above = 1 - exact_at_most(most, flows, paths);
		worst += above;
	}
	return worst;
}

static double poisson_worst(unsigned int flows, unsigned int paths)
{
	double mean = (double)flows / paths;
	unsigned int most = fmax(0, mean - 8 * sqrt(mean));
	double worst = most, at_most = 0, above = 1;

	for (; most < flows && above > 1000 * NEGLIGIBLE; most++) {
		at_most += exp(most * log(mean) - mean - lgamma(most + 1));
		above = 1 - pow(at_most, paths);
		worst += above;
	}
	return worst;
}

/* The expected number of flows on the busiest path. */
double odds_worst_path(unsigned int flows, unsigned int paths)
{
	if (paths == 1)
		return flows;
	return flows <= EXACT_FLOWS ? exact_worst(flows, paths) :
				      poisson_worst(flows, paths);
}

unsigned int odds_flows_to_even(unsigned int paths)
{
	unsigned int flows = paths;

	/* Whole flows for each path, since the ratio wavers in between. */
	while (odds_worst_path(flows, paths) > EVEN_SPREAD * flows / paths)
		flows += paths;
	return flows;
}
