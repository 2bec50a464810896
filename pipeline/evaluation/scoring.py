"""Score records against labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import JsonValue

from pagemill.pipeline.doctypes.registry import document_types, schema_of
from pagemill.pipeline.evaluation.labels import Label
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.typed import ValueType
from pagemill.pipeline.types.record import Frozen, Record

# Labels often give one date without saying which of the two it is.
EITHER = {"start_date": ("effective_date", "agreement_date"), "signing_date": ("agreement_date", "effective_date")}
LINE_COUNT = "line_count"


class Score(Frozen):
    right: int
    given: int
    wanted: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, counts: Counter[str]) -> "Score":
        right, given, wanted = counts["right"], counts["given"], counts["wanted"]
        precision, recall, f1 = _percent(right, given), _percent(right, wanted), _percent(2 * right, given + wanted)
        return cls(right=right, given=given, wanted=wanted, precision=precision, recall=recall, f1=f1)


class CurvePoint(Frozen):
    """With `max_error` as the policy's limit: the share of documents accepted, and of those with a wrong field."""

    max_error: float
    accepted: float
    wrong: float


class Evaluation(Frozen):
    """Figures are percentages. `missing` are labelled documents with no record, which count as all misses."""

    documents: int
    missing: list[str]
    unscored_keys: list[str]
    overall: Score
    whole_record: float
    accepted: float
    accepted_score: Score
    by_field: dict[str, Score]
    by_language: dict[str, Score]
    by_route: dict[str, Score]
    curve: list[CurvePoint]


def _percent(part: int, whole: int) -> float:
    """With nothing to give and nothing given, nothing is wrong."""
    return round(100 * part / whole, 2) if whole else 100.0


def field_types(records: Iterable[Record]) -> dict[str, ValueType]:
    """Of the fields that these records can be scored on."""
    specs = [*(one.fields for one in document_types().values()), *(schema_of(record).own for record in records)]
    types: dict[str, ValueType] = {name: spec.type for fields in specs for name, spec in fields.items()}
    types.update(dict.fromkeys(EITHER, "date"), line_count="other")
    return types


def _answers(record: Record | None, name: str) -> list[JsonValue]:
    if name == LINE_COUNT:
        return [len(items)] if record and (items := record.value("line_items")) else []
    fields = [record.fields.get(option) for option in EITHER.get(name, (name,))] if record else []
    value = next((field.value for field in fields if field and field.status == "found"), None)
    return value if isinstance(value, list) else [] if value is None else [value]


def _counts(name: str, given: list[JsonValue], wanted: list[JsonValue]) -> Counter[str]:
    ours, theirs = ({comparable(name, value): value for value in values} for values in (given, wanted))
    right = sum(_currencies_agree(ours[key], theirs[key]) for key in ours.keys() & theirs.keys())
    return Counter(right=right, given=len(ours), wanted=len(theirs))


def _currencies_agree(given: JsonValue, wanted: JsonValue) -> bool:
    return not (isinstance(given, dict) and isinstance(wanted, dict)) or wanted.get("currency") in (
        None,
        given.get("currency"),
    )


def _route(record: Record) -> str:
    routes = {line.route for line in record.coverage.pages if line.status != "blank"}
    return routes.pop() if len(routes) == 1 else "mixed" if routes else "none"


def evaluate(pairs: Sequence[tuple[Label, Record | None]]) -> Evaluation:
    groups: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    overall, accepted = Counter[str](), Counter[str]()
    whole, acceptable = 0, []
    for label, record in pairs:
        own = Counter[str]()
        for name, wanted in label.fields.items():
            counts = _counts(name, _answers(record, name), wanted)
            groups["by_field"][name].update(counts)
            own.update(counts)
        is_right = own["right"] == own["given"] == own["wanted"]
        whole += is_right
        overall.update(own)
        if record:
            groups["by_language"][next(iter(record.languages), "none")].update(own)
            groups["by_route"][_route(record)].update(own)
            accepted.update(own if record.status == "accepted" else {})
            if record.error_estimate is not None and all(
                issue.code == "low_confidence" for issue in record.issues if issue.blocking
            ):
                acceptable.append((record.error_estimate, is_right))

    curve, wrong = {}, 0
    for count, (estimate, is_right) in enumerate(sorted(acceptable), 1):
        wrong += not is_right
        curve[estimate] = CurvePoint(
            max_error=estimate, accepted=_percent(count, len(pairs)), wrong=_percent(wrong, count)
        )
    return Evaluation(
        documents=len(pairs),
        missing=[label.document for label, record in pairs if record is None],
        unscored_keys=sorted({key for label, _ in pairs for key in label.other_keys}),
        overall=Score.of(overall),
        whole_record=_percent(whole, len(pairs)),
        accepted=_percent(sum(record is not None and record.status == "accepted" for _, record in pairs), len(pairs)),
        accepted_score=Score.of(accepted),
        curve=list(curve.values()),
        **{
            key: {name: Score.of(counts) for name, counts in sorted(groups[key].items())}
            for key in ("by_field", "by_language", "by_route")
        },
    )


def plot(evaluation: Evaluation, path: Path) -> None:
    """Error against the share accepted, in the picture format that the path's ending names."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes, points = figure.subplots(), evaluation.curve
    axes.plot([point.accepted for point in points], [point.wrong for point in points], marker=".")
    for point in points[:: max(1, len(points) // 6)]:
        axes.annotate(
            f"{point.max_error:.2f}", (point.accepted, point.wrong), (0, 7), textcoords="offset points", fontsize=8
        )
    axes.axvline(evaluation.accepted, color="grey", linestyle=":", label="this store's policy")
    axes.set(
        xlim=(0, 100),
        xlabel="Documents accepted (%), marked with max_error",
        ylabel="Accepted records with a wrong field (%)",
    )
    axes.set_ylim(bottom=0)
    axes.legend()
    figure.savefig(path, dpi=150)
