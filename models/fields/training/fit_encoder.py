"""Fine-tune the encoder and ship it in int8: `python -m pagemill.models.fields.training.fit_encoder WORK`.

It first learns from the model-written documents. From there, one model for each fold learns from the real ones outside
that fold, and the model that ships learns from all of them.
"""

import pickle
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from safetensors.torch import load_file

from pagemill.models.fields.ranker import CONTRACTS
from pagemill.models.fields.training.encoder_network import EncoderNetwork
from pagemill.models.fields.training.fine_tuning import Example, fine_tune
from pagemill.models.fields.training.fitting import FOLDS, fold_of, fold_rankers
from pagemill.models.fields.training.span_questions import Document
from pagemill.models.fields.vocabulary import Vocabulary

PRETRAINED = "cross-encoder/ms-marco-MiniLM-L6-v2"
LAYERS = 6
WRITTEN_EPOCHS = 2
REAL_EPOCHS = 4
REHEARSED = 8  # each epoch on real documents also has one in so many written ones
_FIRST_PIECES = ["[CLS]", "[SEP]", "[MASK]"]  # see vocabulary.py
_LAST_LATIN_OR_SIGN = "\u2bff"


def pretrained_pieces() -> dict[str, int]:
    """Those that are kept, each with its row among the pretrained embeddings."""
    known = Path(hf_hub_download(PRETRAINED, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    rows = {piece: row for row, piece in enumerate(known)}
    return {piece: rows[piece] for piece in [*_FIRST_PIECES, *filter(_is_needed, known)]}


def pretrained_weights() -> dict[str, torch.Tensor]:
    stored = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    return {name.removeprefix("bert."): tensor for name, tensor in stored.items()}


class Training:
    def __init__(self, work: Path) -> None:
        torch.set_num_threads(1)
        torch.manual_seed(1)
        self._work = work
        self._documents: list[Document] = pickle.loads((work / "encoder.questions").read_bytes())
        self._outputs = sorted({question.output for document in self._documents for question in document.questions})
        rows = pretrained_pieces()
        self._pieces = list(rows)
        self._network = EncoderNetwork(pretrained_weights(), list(rows.values()), LAYERS, len(self._outputs))

    def learn_from_written(self) -> None:
        written = self._examples([document for document in self._documents if document.is_written])
        fine_tune(self._network, [written] * WRITTEN_EPOCHS)
        torch.save(self._network.state_dict(), self._work / "encoder.pt")

    def learn_from_real(self, left_out: int | None) -> None:
        self._network.load_state_dict(torch.load(self._work / "encoder.pt"))
        written = self._examples([document for document in self._documents if document.is_written])
        real = self._examples(
            [one for one in self._documents if not one.is_written and fold_of(one.source) != left_out]
        )
        fine_tune(self._network, [real + written[epoch::REHEARSED] for epoch in range(REAL_EPOCHS)])
        rankers = CONTRACTS if left_out is None else fold_rankers(self._work, left_out)
        self._save(rankers.folder, real[0])

    def _examples(self, documents: list[Document]) -> list[Example]:
        vocabulary = Vocabulary(self._pieces)
        return [Example.of(document, vocabulary, self._outputs) for document in documents]

    def _save(self, folder: Path, example: Example) -> None:
        pieces = np.frombuffer("\n".join(self._pieces).encode(), np.uint8)
        np.savez_compressed(folder / "vocabulary.npz", pieces=pieces, outputs=self._outputs)
        passage = (example.pieces[: example.lengths[0]], example.traits[: example.lengths[0]])
        axes = {name: {0: "length"} for name in ("pieces", "traits")}
        with tempfile.TemporaryDirectory() as temporary:
            exact = Path(temporary) / "float.onnx"
            torch.onnx.export(self._network, passage, exact, input_names=list(axes), dynamic_axes=axes, dynamo=False)
            quantization.quantize_dynamic(
                exact,
                folder / "encoder.onnx",
                op_types_to_quantize=["MatMul", "Gather"],
                per_channel=True,
                reduce_range=True,  # 8-bit weights overflow on x86 processors without VNNI
                weight_type=quantization.QuantType.QInt8,
            )


def _is_needed(piece: str) -> bool:
    """Not a spare or special piece, and in no other script."""
    is_special = piece.startswith("[") and len(piece) > 1
    letters = "".join(filter(str.isalpha, piece))
    return bool(piece) and not is_special and letters.isascii() and max(piece) <= _LAST_LATIN_OR_SIGN


def _learn_from_real(work: Path, left_out: int | None) -> None:
    Training(work).learn_from_real(left_out)


def main(work: Path) -> None:
    Training(work).learn_from_written()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        list(pool.map(partial(_learn_from_real, work), [None, *range(FOLDS)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
