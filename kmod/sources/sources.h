/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCETEL_SOURCES_H
#define ROCETEL_SOURCES_H

#include "model/ops.h"

extern const struct rocetel_source_ops rocetel_derived_source;
extern const struct rocetel_source_ops rocetel_devx_source;
extern const struct rocetel_source_ops rocetel_netdev_source;
extern const struct rocetel_source_ops rocetel_tap_source;
extern const struct rocetel_source_ops rocetel_verbs_source;
extern const struct rocetel_tap_ops rocetel_tap_ops;

#endif
