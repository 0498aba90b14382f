"""What no report can avoid: importing its libraries, and parsing the files.

python floor.py CSV...
"""

import sys
from importlib import import_module

import pyarrow.csv

LIBRARIES = "numpy scipy.special matplotlib.figure jinja2 weasyprint pydantic typer yaml"

for library in LIBRARIES.split():
    import_module(library)
for path in sys.argv[1:]:
    pyarrow.csv.read_csv(path)
