"""What the verdict says of folds, repeats and time."""

from reportgen.data import Design


def describe_design(design: Design, unit: str, counted: bool) -> list[str]:
    """`unit` is the word for one row, and `counted` whether the report has counts of rows."""
    sentences = []
    if design.folds:
        counts = "" if design.repeated or not counted else " Counts are totals over all folds."
        sentences.append(
            f"Figures are means over {len(design.folds)} folds, so this verdict is about the "
            f"training recipes.{counts}"
        )
    if design.repeated:
        times = f"about {design.repeats:.1f}" if design.repeats % 1 else f"{design.repeats:.0f}"
        sentences.append(f"Each {unit} was tested {times} times, and counts once.")
    if design.time:
        sentences.append("Intervals allow for errors that carry over from one period to the next.")
    return sentences
