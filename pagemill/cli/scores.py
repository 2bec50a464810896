"""How an evaluation is printed, and the forecast for a learnt reader."""

from typing import TYPE_CHECKING

from pagemill.cli.console import first_few, print_line, print_table

if TYPE_CHECKING:
    from pagemill.pipeline.evaluation.scoring import Evaluation
    from pagemill.pipeline.learning.forecast import Forecast


def print_evaluation(result: "Evaluation") -> None:
    groups = {"": result.by_field, "language ": result.by_language, "route ": result.by_route}
    scores = [(prefix + name, score) for prefix, group in groups.items() for name, score in group.items()]
    scores.append(("all", result.overall))
    if result.accepted:
        scores.append(("all, accepted records", result.accepted_score))
    rows = [[name, f"{one.precision:.1f}", f"{one.recall:.1f}", f"{one.f1:.1f}", one.wanted] for name, one in scores]
    print_table(["", "Precision", "Recall", "F1", "Labels"], rows)
    shares = f"{result.whole_record:.1f}% wholly right, {result.accepted:.1f}% accepted"
    print_line(f"{result.documents:,} documents: {shares}.")
    if result.unscored_keys:
        print_line(f"No record has these fields, so they were not scored: {', '.join(result.unscored_keys)}")
    if result.missing:
        print_line(f"{len(result.missing):,} have no record, and count as misses: {first_few(result.missing)}")


def print_forecast(forecast: "Forecast") -> None:
    rows = [
        [name, field.labels, len(field.not_located), f"{field.score.f1:.1f}" if field.score else ""]
        for name, field in forecast.fields.items()
    ]
    print_table(["", "Labels", "Not on the page", "F1"], [*rows, ["all", "", "", f"{forecast.overall.f1:.1f}"]])
    share = f"{forecast.whole_record:.0f}% are wholly right"
    print_line(f"By cross-validation on {forecast.documents:,} documents, {share}.")
    print_line(_gate_in_words(forecast))
    for note in dict.fromkeys(field.note for field in forecast.fields.values() if field.note):
        names = [name for name, field in forecast.fields.items() if field.note == note]
        print_line(f"Not learnt, since {note}: {', '.join(names)}")
    for name, field in forecast.fields.items():
        if field.not_located:
            print_line(f"Check the label of {name} in: {first_few(field.not_located)}")
    if forecast.unused_keys:
        print_line(f"The schema has no such fields, so they were left out: {first_few(forecast.unused_keys)}")
    if forecast.missing:
        print_line(f"The store has no text of these, so they were left out: {first_few(forecast.missing)}")


def _gate_in_words(forecast: "Forecast") -> str:
    if not forecast.accepted:
        return "Records will go to review: these labels do not show that at most 2 in 100 accepted would be wrong."
    return (
        f"{forecast.accepted:.0f}% are accepted at the limit {forecast.max_error}, "
        f"and {forecast.wrong:.1f}% of those have a wrong critical field."
    )
