"""Time each feature through each interface, beside the peers: `python -m benchmarks SHARED WORK [GROUP...]`.

It prints a table, and writes figures.json and chart.png to WORK. Groups that are not run keep their last figures.
"""

import argparse
import json
import shutil
from pathlib import Path

from matplotlib.figure import Figure as Chart

from benchmarks import bulk, driver, inbox, interfaces, records, review, scans, service
from benchmarks.corpus import Corpus
from benchmarks.running import Figure, Run

_SPEED = bulk.small, bulk.native, bulk.shapes, scans.many_scans, scans.office, scans.worn, scans.paper
_SCALE = bulk.growth, bulk.predictions, bulk.many_files, driver.driver
_SERVICE = interfaces.interfaces, service.service, service.fairness, review.review
_RECORDS = records.contracts, records.invoices, inbox.receipts, inbox.stacks, inbox.learning
GROUPS = {group.__name__: group for group in (*_SPEED, *_SCALE, *_SERVICE, *_RECORDS)}
CHARTED = {
    "Native pages a second": [bulk.BARE, bulk.PAGES_ONLY, bulk.RECORDS, bulk.LLM],
    "Scanned pages a second": [scans.PAGES_ONLY, scans.RECORDS, scans.TESSERACT, scans.RAPIDOCR],
}


def _rate(figure: Figure) -> float:
    return figure.units / figure.run.seconds


def _line(figure: Figure, known: dict[str, Figure]) -> str:
    peer = known.get(figure.peer or "")
    ratio = f"{_rate(figure) / _rate(peer):.3g} times {peer.name}" if peer else ""
    memory = f"{figure.run.own_memory:.0f} / {figure.run.worker_memory:.0f}" if figure.run.own_memory else ""
    cells = figure.name, f"{figure.units:,.0f}", f"{figure.run.seconds:.3f}", f"{_rate(figure):,.2f}", ratio, memory
    return f"| {' | '.join(cells)} | {figure.note} |"


def _load(path: Path) -> dict[str, Figure]:
    rows = json.loads(path.read_text())
    return {name: Figure(name, units, Run(*run), *rest) for name, units, run, *rest in rows}


def _bar_label(figure: Figure) -> str:
    subject, _, detail = figure.name.partition(",")
    is_ours = detail.endswith(("only", "records"))
    return f"pagemill,{detail}" if is_ours else subject


def _draw(known: dict[str, Figure], path: Path) -> None:
    chart = Chart(figsize=(10, 2.4), layout="constrained")
    for axes, (title, names) in zip(chart.subplots(1, 2), CHARTED.items(), strict=True):
        shown = [known[name] for name in reversed(names) if name in known]
        labels = list(map(_bar_label, shown))
        colours = ["#2f55d4" if label.startswith("pagemill") else "#aab2bf" for label in labels]
        axes.bar_label(axes.barh(labels, list(map(_rate, shown)), color=colours), fmt="%.3g", padding=3)
        axes.set(title=title, xticks=[], xmargin=0.15, frame_on=False)
    chart.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with data/ and tools/")
    parser.add_argument("work", type=Path)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}")
    options = parser.parse_args()
    corpus = Corpus(options.shared.resolve(), options.work.resolve())
    saved = corpus.work / "figures.json"
    known = _load(saved) if saved.exists() else {}
    print("| What | Pages | Seconds | A second | Ratio | MB: command / worker | |\n|---|--:|--:|--:|---|--:|---|")
    for name in options.groups or GROUPS:
        for figure in GROUPS[name](corpus):
            known[figure.name] = figure
            print(_line(figure, known), flush=True)
            saved.write_text(json.dumps(list(known.values())))
        shutil.rmtree(corpus.work / "stores", ignore_errors=True)
    _draw(known, corpus.work / "chart.png")


if __name__ == "__main__":
    main()
