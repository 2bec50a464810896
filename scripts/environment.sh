# Sourced by the other scripts, from the repository's root: makes .venv if need be, and puts it on the PATH.

make_environment() {
    local python=${PYTHON:-python3}
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "pagemill needs Python 3.11 or later. Install it, or name it: PYTHON=python3.12 $0" >&2
        exit 1
    fi
    if "$python" -c 'import ensurepip' 2>/dev/null; then
        "$python" -m venv .venv
        return
    fi
    # Debian and Ubuntu ship Python without the pip that venv puts into a new environment.
    "$python" -m venv --without-pip .venv
    scripts/debian-packages python3-pip-whl
    local wheel
    wheel=$(find .venv/debian/usr/share/python-wheels /usr/share/python-wheels -name 'pip-*.whl' -print -quit 2>/dev/null) || true
    .venv/bin/python "$wheel/pip" install --quiet --no-index "$wheel"
}

# pip compiles no editable package, and under PYTHONDONTWRITEBYTECODE every process would do it anew.
compile_sources() {
    python -m compileall -q models pipeline cluster serve pagemill examples
}

[ -x .venv/bin/pip ] || make_environment
export PATH="$PWD/.venv/bin:$PATH"
