#!/usr/bin/env bash
# Distributed arrays against untiled ones, and errors on all ranks.
set -euo pipefail
# shellcheck source=tests/tiles/ranks.sh
. "${top_srcdir:?}/tests/tiles/ranks.sh"

on_ranks 3 tests/on_ranks
