#!/usr/bin/env bash
# Redraws docs/images from the reports of `make demo gallery`. Needs pdftoppm and ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p docs/images

picture() { # report, page, name
    pdftoppm -r 100 -f "$2" -l "$2" -png "reports/$1/report.pdf" |
        convert - -bordercolor '#d9dde3' -border 1 +dither -colors 128 -strip "PNG8:docs/images/$3.png"
}

picture gallery/switch 1 page-one
picture gallery/keep 1 gate
for action in retune weigh undecided; do picture "gallery/$action" 1 "$action"; done
picture recall-target 3 thresholds
picture regression 1 regression
picture gallery/40-models 1 many-models
picture gallery/30-classes 2 many-classes
