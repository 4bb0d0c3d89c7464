#!/usr/bin/env bash
# On a GPU alone too, a restarted run equals an unbroken one, bit for bit.
set -euo pipefail
# shellcheck source=tests/hdf5/peer.sh
. "${top_srcdir:?}/tests/hdf5/peer.sh"

run() {
	"$build/examples/navier-stokes" --size 16 --force 0.1 --picture '' "$@"
}
STARPU_NCPU=1 run --time 0 --explain >output
grep -q '^ *on CUDA:' output || { echo "skipped: no GPU" && exit 77; }

export STARPU_NCPU=0
run --time 0.2 --save unbroken.h5
run --time 0.1 --save half.h5
run --time 0.2 --restart half.h5 --save restarted.h5
peer compare unbroken.h5 restarted.h5 0
