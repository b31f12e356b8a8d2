#!/usr/bin/env bash
# Add PufferLib's trainer, for the CPU, to the virtual environment $1, which has this package. It needs a C++ compiler.
# Its own games are left out, and so are its pins of NumPy 1 and Gymnasium 0.29, which its trainer does not need.
set -euo pipefail
pip=$(realpath "$1")/bin/pip
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$pip" install --quiet gym 'heavyball<2' psutil pyro-ppl rich rich_argparse 'setuptools>=70'
# With NO_OCEAN its setup.py downloads nothing, but fails on a name that it never set. So keep the source and mend that.
export NO_OCEAN=1
TMPDIR=$scratch "$pip" download --no-deps --no-build-isolation --no-clean pufferlib==3.0.0 >download.log 2>&1 || true
cd ./*/pufferlib_* || { cat download.log; exit 1; }
sed -i 's/^c_extensions = \[\]/c_extensions = []; c_extension_paths = []/; s/if shutil.which("nvcc"):/if False:/' setup.py
"$pip" install --quiet --no-deps --no-build-isolation .
