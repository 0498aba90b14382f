"""Rebuilds the bundled font from Arimo, which Debian ships in fonts-croscore.

python scripts/subset_font.py /usr/share/fonts/truetype/croscore
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from reportgen.plots.fonts import FAMILY, FILES

# Latin with its accents, Greek, Cyrillic, punctuation, currencies, arrows, mathematics and shapes.
RANGES = "20-24F,259,2B9-2DD,300-52F,1E00-1EFF,2000-22FF,25A0-25FF,FFFD"
FAMILY_IDS, FULL_NAME_ID, POSTSCRIPT_ID = (1, 3), 4, 6

for path in FILES.values():
    style = path.stem.rpartition("-")[2]
    font = TTFont(Path(sys.argv[1], f"Arimo-{style}.ttf"), recalcTimestamp=False)
    features = ["kern", "mark", "mkmk", "ccmp"]
    options = subset.Options(hinting=False, layout_features=features, name_IDs=["*"])
    options.notdef_outline = True
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(RANGES))
    subsetter.subset(font)
    # Under a name of its own, an installed Arimo of another version cannot stand in for it.
    names = dict.fromkeys(FAMILY_IDS, FAMILY)
    names |= {FULL_NAME_ID: f"{FAMILY} {style}", POSTSCRIPT_ID: path.stem}
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.string)
    font.save(path)
