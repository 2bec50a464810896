# Sourced by the other scripts, from the repository's root: makes .venv if need be and puts it on the PATH.
[ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
