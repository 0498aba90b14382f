"""Train the example models and write their predictions to configs/results/.

Needs the `dev` extra and no network. README.md in this folder credits the data.
"""

import json
import pickle
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import loguniform
from sklearn.datasets import load_diabetes, load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import RandomizedSearchCV, StratifiedKFold, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

RESULTS = Path(__file__).parent / "results"
SEED = 0
DIGITS = 5

FREQUENT_VISITS = 8
PROFILE = ["xage", "female", "coins", "disea", "physlm", "mhi", "xghindx", "income", "num"]
USE_OF_CARE = ["mdvis", "notmdvis", "mentvis", "outpdol", "drugdol", "inpdol"]


def save(name: str, table: pd.DataFrame) -> None:
    path = RESULTS / f"{name}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    table.sort_index().to_csv(path, index_label="id", lineterminator="\n")


def load_visits() -> pd.DataFrame:
    """One row a person and year, with whether the next year held many doctor visits."""
    # The source file has the person ids and years that statsmodels' loader leaves out.
    years = pd.read_csv(files("statsmodels.datasets.randhie") / "src" / "randhie.csv")
    following = years[["zper", "year"]].assign(
        year=years.year - 1, y_true=(years.mdvis >= FREQUENT_VISITS).astype(int)
    )
    rows = years.merge(following, on=["zper", "year"]).set_index("zper")
    health = np.select(
        [rows.hlthp == 1, rows.hlthf == 1, rows.hlthg == 1], ["poor", "fair", "good"], "excellent"
    )
    return rows.assign(health=health, age=rows.xage.astype(int))


def visits() -> None:
    rows = load_visits()
    # Held-out people appear once and never in training: intervals assume independent rows.
    people = rows[rows.year == 1].sample(frac=1, random_state=SEED)
    test, validation = people.iloc[:3000], people.iloc[3000:4000]
    train = rows.drop(test.index).drop(validation.index)

    logistic = make_pipeline(StandardScaler(), LogisticRegression(class_weight={0: 1, 1: 4}))
    forest = RandomForestClassifier(300, min_samples_leaf=10, random_state=SEED)
    boosting = HistGradientBoostingClassifier(
        max_depth=2, learning_rate=0.05, class_weight="balanced", random_state=SEED
    )
    for name, model, features in [
        ("v1", logistic, ["mdvis", "xage", "female"]),
        ("v2", forest, PROFILE + USE_OF_CARE),
        ("v3", boosting, PROFILE + USE_OF_CARE),
    ]:
        model.fit(train[features], train.y_true)
        for suffix, part, slices in [("", test, ["health", "age"]), ("_val", validation, [])]:
            score = model.predict_proba(part[features])[:, 1].round(DIGITS)
            table = part.assign(y_pred=(score >= 0.5).astype(int), y_score=score)
            save(f"visits/{name}{suffix}", table[["y_true", "y_pred", "y_score", *slices]])


def digits() -> None:
    pixels, digit = load_digits(return_X_y=True, as_frame=True)
    # Training on a third leaves enough test errors to compare.
    x_train, x_test, y_train, y_test = train_test_split(
        pixels / 16, digit, train_size=597, stratify=digit, random_state=SEED
    )
    for name, model in [
        ("tree", DecisionTreeClassifier(min_samples_leaf=3, random_state=SEED)),
        ("logistic", LogisticRegression(max_iter=1000)),
        ("forest", RandomForestClassifier(300, random_state=SEED)),
    ]:
        model.fit(x_train, y_train)
        table = pd.DataFrame({"y_true": y_test, "y_pred": model.predict(x_test)})
        table[[f"p_{label}" for label in model.classes_]] = model.predict_proba(x_test)
        save(f"digits/{name}", table.round(DIGITS))
        measures = {"size_kb": round(len(pickle.dumps(model)) / 1000)}
        (RESULTS / "digits" / f"{name}.json").write_text(f"{json.dumps(measures)}\n")

    for name, units in [("narrow", 16), ("wide", 128)]:
        for seed in range(5):
            model = MLPClassifier([units], solver="lbfgs", max_iter=1000, random_state=seed)
            predicted = model.fit(x_train, y_train).predict(x_test)
            save(f"digits/{name}/seed{seed}", pd.DataFrame({"y_true": y_test, "y_pred": predicted}))


def digit_conditions() -> None:
    """Two networks, each tested on the images as they are, with noise, and with less ink."""
    pixels, digit = load_digits(return_X_y=True, as_frame=True)
    x, x_test, y, y_test = train_test_split(
        pixels / 16, digit, train_size=797, stratify=digit, random_state=SEED
    )
    noise = np.random.default_rng(SEED)

    def noisy(images: pd.DataFrame) -> pd.DataFrame:
        return (images + noise.normal(0, 0.35, images.shape)).clip(0, 1)

    tests = {"usual": x_test, "noisy": noisy(x_test), "faint": x_test / 2}
    for name, images in {"plain": [x], "augmented": [noisy(x) for _ in range(8)]}.items():
        model = MLPClassifier([64], max_iter=1000, random_state=SEED)
        model.fit(pd.concat(images), pd.concat([y] * len(images)))
        for condition, tested in tests.items():
            table = pd.DataFrame({"y_true": y_test, "y_pred": model.predict(tested)})
            save(f"robust/{name}/{condition}", table)


def digit_versions() -> None:
    """Ten versions of one network. The test set grows at v5, and v6 reads too few pixel rows."""
    pixels, digit = load_digits(return_X_y=True, as_frame=True)
    x, x_test, y, y_test = train_test_split(
        pixels / 16, digit, train_size=797, stratify=digit, random_state=SEED
    )
    settings = {"images": 150, "units": 16, "epochs": 30, "pixel_rows": 8}
    changes = [{}, {"images": 300}, {"units": 32}, {"epochs": 60}, {"images": 450}]
    changes += [
        {"pixel_rows": 4},
        {"units": 64},
        {"images": 597},
        {"pixel_rows": 8},
        {"units": 128},
    ]
    for number, change in enumerate(changes, 1):
        settings |= change
        columns, name = x.columns[: 8 * settings["pixel_rows"]], f"versions/v{number}"
        training = x[columns][: settings["images"]], y[: settings["images"]]
        validation = x[columns][597:], y[597:]
        model = MLPClassifier([settings["units"]], batch_size=16, learning_rate_init=0.003)
        model.set_params(random_state=np.random.RandomState(number))
        log = []
        for epoch in range(1, settings["epochs"] + 1):
            model.partial_fit(*training, classes=range(10))
            losses = (log_loss(b, model.predict_proba(a)) for a, b in (training, validation))
            log.append([epoch, *losses])
        tested = x_test[columns][: 700 if number < 5 else None]
        save(name, pd.DataFrame({"y_true": y_test[tested.index], "y_pred": model.predict(tested)}))
        (RESULTS / f"{name}.json").write_text(f"{json.dumps(settings)}\n")
        if number > 8:
            curves = pd.DataFrame(log, columns=["epoch", "loss", "val_loss"]).round(DIGITS)
            curves.to_csv(RESULTS / f"{name}.log", index=False, lineterminator="\n")


def overlaid_digits() -> None:
    pixels, digit = load_digits(return_X_y=True)
    generator = np.random.default_rng(SEED)
    words = np.array(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    )

    def overlay(sources: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
        picked = generator.choice(sources, (rows, 3))
        kept = generator.random((rows, 3, 1)) < 0.55
        images = (pixels[picked] * kept).max(axis=1) / 16 + generator.normal(0, 0.1, (rows, 64))
        return images, (np.eye(10)[digit[picked]] * kept).any(axis=1)

    train, test = train_test_split(np.arange(len(digit)), train_size=597, random_state=SEED)
    (seen, taught), (images, actual) = overlay(train, 4000), overlay(test, 600)
    for name, model in {
        "logistic": OneVsRestClassifier(LogisticRegression(C=10, max_iter=1000)),
        "network": MLPClassifier(64, alpha=0.1, max_iter=1000, tol=1e-3, random_state=SEED),
    }.items():
        scores = model.fit(seen, taught).predict_proba(images).round(3)
        table = pd.DataFrame(scores, columns=[f"p_{word}" for word in words])
        table.insert(0, "y_true", [words[row].tolist() for row in actual])
        save(f"overlaid/{name}", table)


def digit_search() -> None:
    pixels, digit = load_digits(return_X_y=True)
    tried = {
        "C": loguniform(0.3, 300),
        "gamma": loguniform(0.001, 1),
        "tol": loguniform(1e-4, 0.01),
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
    search = RandomizedSearchCV(SVC(), tried, n_iter=40, cv=folds, random_state=SEED)
    results = pd.DataFrame(search.fit(pixels[:600] / 16, digit[:600]).cv_results_)
    # Times would differ from one run to the next.
    kept = results.filter(regex="^param_|test_score")
    kept.to_csv(RESULTS / "search.csv", index=False, float_format="%.5g", lineterminator="\n")


def digit_retrieval() -> None:
    """For each of 100 images, the 20 nearest of 300 others, as TREC runs."""
    pixels, digit = load_digits(return_X_y=True)
    train, queries, items = np.split(np.random.default_rng(SEED).permutation(1797), [1397, 1497])
    learned = LinearDiscriminantAnalysis().fit(pixels[train], digit[train]).transform(pixels)
    (folder := RESULTS / "retrieval").mkdir(exist_ok=True)
    judged = {(q, i) for q in queries for i in items if digit[q] == digit[i]}
    for name, points in {"pixels": pixels, "learned": learned}.items():
        lines = []
        for query, distances in zip(queries, cdist(points[queries], points[items]), strict=True):
            for rank, at in enumerate(np.argsort(distances, kind="stable")[:20], 1):
                lines.append(f"{query} Q0 {items[at]} {rank} {-distances[at]:.3f} {name}\n")
                judged.add((query, items[at]))
        (folder / f"{name}.run").write_text("".join(lines))
    grades = (f"{q} 0 {i} {int(digit[q] == digit[i])}\n" for q, i in sorted(judged))
    (folder / "qrels.txt").write_text("".join(grades))


def sums() -> None:
    """Made up: two simulated assistants, which slip more often on longer numbers."""
    noise = np.random.default_rng(SEED)
    length, product = noise.integers(2, 6, 300), noise.random(300) < 0.5
    a, b = noise.integers(10 ** (length - 1), 10**length, (2, 300))
    right, hardness = np.where(product, a * b, a + b), length + 2 * product + noise.normal(size=300)
    signs = np.where(product, "times", "plus")
    questions = [f"What is {x} {sign} {y}?" for x, sign, y in zip(a, signs, b, strict=True)]
    for name, skill, tokens in [("direct", 5.2, 12), ("step-by-step", 6.0, 90)]:
        correct = hardness + noise.normal(0, 0.7, 300) < skill
        answer = np.where(correct, right, right + 10 * noise.integers(1, 10, 300))
        table = pd.DataFrame({"question": questions, "answer": answer, "correct": 1 * correct})
        table["tokens"] = noise.poisson(tokens * length / 3)
        save(f"sums/{name}", table.assign(operation=np.where(product, "product", "sum")))


def diabetes() -> None:
    measures, progression = load_diabetes(return_X_y=True, as_frame=True)
    train, test = train_test_split(measures.index, test_size=0.5, random_state=SEED)
    for name, features, response in [
        ("bmi", measures[["bmi"]], progression),
        ("linear", measures, progression),
        ("log-linear", measures, np.log(progression)),
    ]:
        model = LinearRegression().fit(features.loc[train], response.loc[train])
        predicted = model.predict(features.loc[test]).round(DIGITS)
        # Actual values keep every digit, so that all files agree once the log is undone.
        save(f"diabetes/{name}", pd.DataFrame({"y_true": response.loc[test], "y_pred": predicted}))


if __name__ == "__main__":
    visits()
    digits()
    digit_conditions()
    digit_versions()
    overlaid_digits()
    digit_search()
    digit_retrieval()
    sums()
    diabetes()
