#!/usr/bin/env bash
# The reading tests and an example, with each dependency at the lowest version that we allow.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/env"
bin=$scratch/env/bin

"$bin/python" - >"$scratch/lowest.txt" <<'PY'
import tomllib

with open("pyproject.toml", "rb") as file:
    print("\n".join(tomllib.load(file)["project"]["dependencies"]).replace(">=", "=="))
PY
"$bin/pip" install --quiet --constraint "$scratch/lowest.txt" . \
    hypothesis odfpy openpyxl polars pytest pytest-xdist scikit-learn xlwt

# Old libraries call what their own newest dependencies deprecate.
"$bin/pytest" -n auto -W ignore::DeprecationWarning -k "not mlflow and not cluster" \
    tests/config tests/reading tests/test_api.py tests/test_cli.py
"$bin/reportgen" build configs/recall-first.yaml -o "$scratch/report" --quiet
[[ $(head -c 5 "$scratch/report/report.pdf") == %PDF- ]]
