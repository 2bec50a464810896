"""Score roles, obligations and rights to terminate: `python -m benchmarks.duties RECORDS [--part train] [--misses]`.

RECORDS comes from `pagemill export records --all --format jsonl`, for the sets that `benchmarks.sets` lays out.
labels/duties/README.md says what the labels mean and what counts as right.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.sets import TEST_LABELS, Row, rows_of
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold

ARTICLES = frozenset("the a an der die das den dem le la les l el los las".split())
Matcher = Callable[[Row, Row], bool]


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", fold(text)))


def _who(text: str | None) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", fold(text or "")) if word not in ARTICLES]


def _quoted(item: Row) -> str:
    return _letters(" ".join(piece["quotation"] for piece in item["evidence"]))


def _items(record: Row, field: str) -> list[Row]:
    return record["fields"][field]["value"] or []


def is_same_obligation(item: Row, label: Row) -> bool:
    return (
        _who(item["who"]) in map(_who, label["who"])
        and item["prohibited"] == label["prohibited"]
        and item["by_when"] in (None, label["by_when"])
        and (item["condition"] is None or _letters(item["condition"]).startswith(_openings(label)))
    )


def _openings(label: Row) -> tuple[str, ...]:
    return tuple(map(_letters, label["conditions"]))


def is_same_right(item: Row, label: Row) -> bool:
    return (
        _quoted(item).startswith(_letters(label["quotation"]))
        and (item["who"] is None or _who(item["who"]) in map(_who, label["who"]))
        and set(item["grounds"]) <= set(label["grounds"])
        and item["notice"] in (None, label["notice"])
    )


class Scores:
    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.misses: list[str] = []

    def add_obligations(self, row: Row, record: Row) -> None:
        """Only the labelled sentence counts. Two duties of one party and one kind have one label."""
        items = [item for item in _items(record, "obligations") if _quoted(item).startswith(_letters(row["quotation"]))]
        pairs = self._add("obligations", row, items, row["obligations"], is_same_obligation)
        self._add_key("obligations: by_when", row["obligations"], pairs, "by_when", "by_when")
        self._add_key("obligations: condition", row["obligations"], pairs, "condition", "conditions")

    def add_termination(self, row: Row, record: Row) -> None:
        pairs = self._add("termination", row, _items(record, "termination"), row["rights"], is_same_right)
        for key in ("who", "grounds", "notice"):
            self._add_key(f"termination: {key}", row["rights"], pairs, key, key)

    def add_roles(self, row: Row, record: Row) -> None:
        """A name that is not among the labelled parties is the fault of `parties`, and is measured there."""
        given = {name_key(party["name"]): party for party in _items(record, "parties")}
        for label in row["parties"]:
            if party := given.get(name_key(label["name"])):
                items = [{"role": party["role"]}] if party["role"] else []
                labels = [label] if label["roles"] else []
                self._add("roles", row, items, labels, lambda item, own: _who(item["role"]) in map(_who, own["roles"]))

    def _add(self, name: str, row: Row, items: list[Row], labels: list[Row], matches: Matcher) -> list[tuple[Row, Row]]:
        right = [item for item in items if any(matches(item, label) for label in labels)]
        pairs = []
        unused = list(right)
        for label in labels:
            if item := next((item for item in unused if matches(item, label)), None):
                unused.remove(item)
                pairs.append((item, label))
            else:
                self.misses.append(f"{name} missed in {row['file']}: {row.get('quotation', '')} {label}")
        for item in items:
            if item not in right:
                shown = {key: value for key, value in item.items() if key != "evidence"}
                self.misses.append(f"{name} wrong in {row['file']}: {shown}")
        for group in (name, f"{name}, {row['language']}"):
            self.counts[group].update(given=len(items), right=len(right), labelled=len(labels), found=len(pairs))
        return pairs

    def _add_key(self, name: str, labels: list[Row], pairs: list[tuple[Row, Row]], key: str, label_key: str) -> None:
        """Recall only: an item with a wrong key is wrong as a whole."""
        found = sum(bool(item[key]) for item, label in pairs if label[label_key])
        self.counts[name].update(labelled=sum(bool(label[label_key]) for label in labels), found=found)

    def table(self) -> str:
        lines = [f"{'':26}{'precision':>20}{'recall':>20}"]
        for name, count in sorted(self.counts.items()):
            precision, recall = _share(count["right"], count["given"]), _share(count["found"], count["labelled"])
            lines.append(f"{name:26}{precision:>20}{recall:>20}")
        return "\n".join(lines)


def _share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} ({part}/{whole})" if whole else ""


def scored(records: Iterable[Row], part: str) -> Scores:
    by_name = {record["name"]: record for record in records}
    scores = Scores()
    adders = {"obligations": scores.add_obligations, "termination": scores.add_termination, "roles": scores.add_roles}
    for path in sorted((TEST_LABELS / "duties").glob(f"{part}-*.jsonl")):
        add = adders[path.stem.removeprefix(f"{part}-")]
        for row in rows_of(path):
            if row["file"] not in by_name:
                raise SystemExit(f"There is no record for {row['file']}. Ingest every set of the {part} part.")
            add(row, by_name[row["file"]])
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--part", choices=("train", "test"), default="test")
    parser.add_argument("--misses", action="store_true", help="list each wrong or missed item")
    arguments = parser.parse_args()
    scores = scored(rows_of(arguments.records), arguments.part)
    if arguments.misses:
        print("\n".join(scores.misses))
    print(scores.table())


if __name__ == "__main__":
    main()
