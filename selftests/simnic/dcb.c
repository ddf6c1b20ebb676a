// SPDX-License-Identifier: GPL-2.0
/* dcbnl. The core keeps the DSCP table for a driver that does not. */
#include <linux/rtnetlink.h>

#include "simnic.h"

static int sim_getpfc(struct net_device *dev, struct ieee_pfc *pfc)
{
	struct simnic *nic = netdev_priv(dev);
	struct sim_stat *stat = sim_first(nic, SIM_LIST_DCB);
	int prio;

	sim_assert_rtnl();
	pfc->pfc_cap = IEEE_8021QAZ_MAX_TCS;
	if (!nic->opt.firmware_dcbx || !nic->pfc_asked)
		nic->first_pfc = nic->opt.pfc;
	nic->pfc_asked = true;
	pfc->pfc_en = nic->first_pfc;
	if (nic->list[SIM_LIST_DCB].count == 2 * IEEE_8021QAZ_MAX_TCS) {
		if (!nic->opt.dcb_cached)
			sim_latch(nic, SIM_LIST_DCB);
		for (prio = 0; prio < IEEE_8021QAZ_MAX_TCS; prio++) {
			pfc->indications[prio] = stat[prio].latched;
			pfc->requests[prio] =
				stat[IEEE_8021QAZ_MAX_TCS + prio].latched;
		}
	}
	return sim_firmware(nic, SIM_GETPFC);
}

static int sim_setpfc(struct net_device *dev, struct ieee_pfc *pfc)
{
	struct simnic *nic = netdev_priv(dev);

	WRITE_ONCE(nic->opt.pfc, pfc->pfc_en);
	return 0;
}

static int sim_getets(struct net_device *dev, struct ieee_ets *ets)
{
	struct simnic *nic = netdev_priv(dev);

	sim_assert_rtnl();
	*ets = nic->ets;
	ets->ets_cap = IEEE_8021QAZ_MAX_TCS;
	return sim_firmware(nic, SIM_GETETS);
}

static int sim_setets(struct net_device *dev, struct ieee_ets *ets)
{
	struct simnic *nic = netdev_priv(dev);

	nic->ets = *ets;
	return 0;
}

static u8 sim_getdcbx(struct net_device *dev)
{
	struct simnic *nic = netdev_priv(dev);

	return DCB_CAP_DCBX_VER_IEEE |
	       (nic->opt.firmware_dcbx ? DCB_CAP_DCBX_LLD_MANAGED :
					 DCB_CAP_DCBX_HOST);
}

const struct dcbnl_rtnl_ops sim_dcbnl_ops = {
	.ieee_getpfc = sim_getpfc,
	.ieee_setpfc = sim_setpfc,
	.ieee_getets = sim_getets,
	.ieee_setets = sim_setets,
	.getdcbx = sim_getdcbx,
};

/* dscp DSCP PRIORITY */
int sim_cmd_dscp(struct simnic *nic, const struct sim_command *cmd)
{
	struct dcb_app app = { .selector = IEEE_8021QAZ_APP_SEL_DSCP };
	int err;

	if (sscanf(cmd->args, "%hu %hhu", &app.protocol, &app.priority) != 2)
		return -EINVAL;
	if (!nic->netdev->dcbnl_ops)
		return -EOPNOTSUPP;
	rtnl_lock();
	err = dcb_ieee_setapp(nic->netdev, &app);
	rtnl_unlock();
	return err;
}
