#!/usr/bin/env bash
# Redraws docs/images from the reports of `make demo gallery`. Needs pdftoppm and ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p docs/images

picture() { # report, page, name
    pdftoppm -r 100 -f "$2" -l "$2" -png "reports/$1/report.pdf" |
        convert - -bordercolor '#d9dde3' -border 1 +dither -colors 128 -strip "PNG8:docs/images/$3.png"
}

picture recall-first 1 page-one
picture recall-target 3 thresholds
picture regression 1 regression
picture gallery/gate 1 gate
picture gallery/24-models 1 many-models
picture gallery/30-classes 2 many-classes
