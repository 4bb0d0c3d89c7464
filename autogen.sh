#!/bin/sh
# Makes the configure script in a git checkout. Release tarballs come with one.
set -eu
cd "$(dirname "$0")"
exec autoreconf --install "$@"
