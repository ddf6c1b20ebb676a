# SPDX-License-Identifier: GPL-2.0

# Record the scenes again. The files in released/ are never changed.
snapshots: test-packages
	selftests/run -c 'python3 selftests/snapshots/record.py $(SCENES)'
	cp build/results/6.12-command/*.json.gz selftests/snapshots

.PHONY: snapshots
