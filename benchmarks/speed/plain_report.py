"""The yardstick: a one-page report with no intervals, as one would write it in an afternoon.

python plain_report.py FOLDER CSV...
"""

import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import pandas as pd
from jinja2 import Template
from matplotlib import pyplot
from sklearn import metrics
from weasyprint import HTML

PAGE = """<title>Models</title><h1>Models</h1>{{ figures }}
{% for picture in pictures %}<img style="width: 100%" src="data:image/png;base64,{{ picture }}">
{% endfor %}"""


def add_model(path: Path, matrix_axes, roc_axes, precision_axes) -> dict[str, float]:
    rows = pd.read_csv(path, usecols=["y_true", "y_pred", "y_score"])
    actual, scores = rows["y_true"].to_numpy(), rows["y_score"].to_numpy()
    matrix = metrics.confusion_matrix(actual, rows["y_pred"].to_numpy(), labels=[0, 1])
    metrics.ConfusionMatrixDisplay(matrix).plot(ax=matrix_axes, colorbar=False)
    roc = metrics.RocCurveDisplay.from_predictions(actual, scores, ax=roc_axes, name=path.stem)
    precision = metrics.PrecisionRecallDisplay.from_predictions(
        actual, scores, ax=precision_axes, name=path.stem, drop_intermediate=True
    )
    return {
        "precision": matrix[1, 1] / matrix[:, 1].sum(),
        "recall": matrix[1, 1] / matrix[1].sum(),
        "accuracy": matrix.trace() / matrix.sum(),
        "ROC AUC": roc.roc_auc,
        "average precision": precision.average_precision,
        "log loss": metrics.log_loss(actual, scores),
    }


def encoded(figure) -> str:
    image = BytesIO()
    figure.savefig(image, format="png")
    return b64encode(image.getvalue()).decode()


def main(folder: Path, *paths: Path) -> None:
    matrices, each = pyplot.subplots(ncols=len(paths), figsize=(10, 3), layout="constrained")
    curves, shared = pyplot.subplots(ncols=2, figsize=(10, 5), layout="constrained")
    figures = {p.stem: add_model(p, axes, *shared) for p, axes in zip(paths, each, strict=True)}
    page = Template(PAGE).render(
        figures=pd.DataFrame(figures).round(3).to_html(), pictures=map(encoded, (matrices, curves))
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.html").write_text(page)
    HTML(string=page).write_pdf(folder / "report.pdf")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
