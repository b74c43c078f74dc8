#!/usr/bin/env bash
# Usage: skip.sh REASON. Ends a test that cannot run here: as skipped, or as failed if KERNELSCOPE_TEST_NO_SKIPS is set.
echo "skipped: $1"
if [[ -n ${KERNELSCOPE_TEST_NO_SKIPS:-} ]]; then exit 1; fi
exit 77
