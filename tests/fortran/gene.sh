#!/usr/bin/env bash
# The example checks itself against its serial version: here on even, odd and degenerate sizes.
set -euo pipefail
example=examples/gene-rhs
export STARPU_NCPU=${STARPU_NCPU-2}

$example --size 8,4,6,5,2,2 --repeat 2 --explain | grep -F 'on 120 of 120 planes'
$example --size 7,5,3,1,3,1 --repeat 1 | grep -F 'on 9 of 9 planes'
STARSPEC_FUSION=0 $example --size 6,3,1,4,1,2 --repeat 1 | grep -F 'on 8 of 8 planes'
$example --help | grep -F -- --size
for bad in 8,4 8,4,4,4,4,0 8,4,4,4,4,2.5 8,4,4,4,,4 8,4,4,4,4,4,4 9999,9999,9999,1,1,1 ''; do
	status=0
	message=$($example --size "$bad" 2>&1) || status=$?
	[[ $status == 2 && $message == *--size* ]]
done
