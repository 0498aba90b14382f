#!/bin/sh
# Installs Pango, which WeasyPrint needs for PDFs and pip cannot provide.
# Usage: ensure-pango.sh [PYTHON]
set -eu
python=${1:-python3}

has() { command -v "$1" >/dev/null; }
fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

if "$python" -c 'import weasyprint' >/dev/null 2>&1; then
    exit 0
fi

if has apt-get; then
    install="apt-get update && apt-get install -y --no-install-recommends"
    install="$install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation"
    if [ "$(id -u)" -eq 0 ]; then
        DEBIAN_FRONTEND=noninteractive sh -c "$install"
    elif sudo -n true 2>/dev/null; then
        sudo -n sh -c "$install"
    else
        fail "PDFs need Pango, and installing it needs root. Run:" "  sudo sh -c '$install'"
    fi
elif has brew; then
    brew install weasyprint
elif [ "$(uname)" = Darwin ]; then
    fail "PDFs need Pango. Install Homebrew, then run:" "  brew install weasyprint"
else
    fail "PDFs need Pango. Install it with this system's package manager."
fi

"$python" -c 'import weasyprint' || fail "Pango is installed, but WeasyPrint still does not load."
