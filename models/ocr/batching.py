"""Work that is written for one page, done for many pages together."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from pagemill.models.ocr.jpeg import Image

Result = TypeVar("Result")
# A page's work. It yields each question that it has for a network, and is sent the answer.
Steps = Generator[Any, Any, Result]
Answerers = Mapping[type, Callable[[list[Any]], list[Any]]]  # by the type of question


def in_step(pages: Sequence[Steps[Result]], answerers: Answerers) -> list[Result]:
    """What each page's work returns. In each round, all the questions of one type are answered by one call."""
    results = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(pages)))
    while answers:
        asked: dict[type, dict[int, Any]] = defaultdict(dict)
        for page, answer in sorted(answers.items()):
            try:
                question = pages[page].send(answer)
                asked[type(question)][page] = question
            except StopIteration as finished:
                results[page] = finished.value
        answers = {}
        for kind, questions in asked.items():
            answers.update(zip(questions, answerers[kind](list(questions.values())), strict=True))
    return [results[page] for page in range(len(pages))]


def batches(images: Sequence[Image], most_pixels: int) -> Iterator[list[Image]]:
    """As many pages at a time as fit in `most_pixels` when they lie one below the other, and at least one."""
    batch: list[Image] = []
    for image in images:
        heights, widths = zip(*(page.shape for page in [*batch, image]), strict=True)
        if batch and sum(heights) * max(widths) > most_pixels:
            yield batch
            batch = []
        batch.append(image)
    if batch:
        yield batch


def halving(
    work: Callable[[list[Image]], list[Result]], batch: list[Image], out_of_memory: type[Exception]
) -> list[Result]:
    """`work` on the batch, or on each half if memory runs out: other processes share the card."""
    try:
        return work(batch)
    except out_of_memory:
        if len(batch) == 1:
            raise
    # Only past the handler is the failed attempt's memory free again.
    middle = len(batch) // 2
    return halving(work, batch[:middle], out_of_memory) + halving(work, batch[middle:], out_of_memory)
