#!/usr/bin/env bash
# Distributed arrays on simulated GPUs.
set -euo pipefail
# shellcheck source=tests/mpi/ranks.sh
. "${top_srcdir:?}/tests/mpi/ranks.sh"

if [[ ! -x tests/simulated/on_ranks ]]; then
	echo "skipped: built without CUDA"
	exit 77
fi
on_ranks 2 tests/simulated/on_ranks
