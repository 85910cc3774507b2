"""The tagger's network in torch, and its export."""

from pathlib import Path

import onnx
import torch
from torch import nn

from mcn_lib.tagging.known import MARKS, KnownWordings
from mcn_lib.tagging.labels import FACT
from mcn_lib.tagging.tagger import GRAPH_FILE, save_words
from mcn_lib.tagging.words import GRAM_ROWS, TRAITS, Pieces, Words, as_bytes
from mcn_lib.terminology.wordings import entries
from mcn_lib.training.tagger.graph import reader_graph
from mcn_lib.training.tagger.pieces import STEP

MARK_SIZE = 3
"""Beside so many other inputs, a mark of one would take long to be noticed."""

_GRAM_WIDTH = 32


class Reader(nn.Module):
    """From the vectors of a text's words to a row of scores for each."""

    def __init__(self, inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.entry = nn.Linear(inputs, width)
        self.neighbours = nn.Conv1d(width, width, 3, padding=1)
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            nn.LSTM(2 * width if number else width, width, batch_first=True, bidirectional=True)
            for number in range(layers)
        )
        self.gist = nn.Linear(4 * width, 2 * width)
        self.exit = nn.Linear(2 * width, FACT.stop)
        self.dropout = dropout

    def states(self, words: torch.Tensor) -> torch.Tensor:
        states = self.entry(self._dropped(words))
        around = self.neighbours(nn.functional.gelu(states).transpose(1, 2)).transpose(1, 2)
        states = self.norm(states + nn.functional.gelu(around))
        for number, layer in enumerate(self.layers):
            new, _ = layer(self._dropped(states))
            states = states + new if number else new
            if not number:
                # What the whole text is like, such as a review or a question, bears on each of its problems.
                gist = torch.cat([states.mean(dim=1, keepdim=True), states.amax(dim=1, keepdim=True)], dim=2)
                states = states + torch.tanh(self.gist(self._dropped(gist)))
        return self._dropped(states)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return self.exit(self.states(words))

    def _dropped(self, states: torch.Tensor) -> torch.Tensor:
        """One mask for all of a text, which is far cheaper to draw than one for each word."""
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.dropout)


class TaggerNetwork(nn.Module):
    def __init__(self, pieces: Pieces, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.pieces = pieces
        self.known = KnownWordings.of(
            text for entry in entries().values() for text in (*entry.names, *entry.wordings)
        )
        self.grams = nn.EmbeddingBag(GRAM_ROWS, _GRAM_WIDTH, mode="mean")
        nn.init.zeros_(self.grams.weight)
        self.reader = Reader(pieces.vectors.shape[1] + TRAITS + _GRAM_WIDTH + MARKS, width, layers, dropout)

    def export(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        grams = self.grams.weight.detach().numpy()
        gram_step = float(abs(grams).max()) / 127
        save_words(folder, Words(self.pieces, as_bytes(grams, gram_step)), self.known)
        steps = (
            [STEP] * self.pieces.vectors.shape[1]
            + [1] * TRAITS
            + [gram_step] * _GRAM_WIDTH
            + [MARK_SIZE] * MARKS
        )
        weights = self.reader.state_dict()
        weights["entry.weight"] = weights["entry.weight"] * torch.tensor(steps)
        onnx.save(
            reader_graph({name: values.numpy() for name, values in weights.items()}), folder / GRAPH_FILE
        )
