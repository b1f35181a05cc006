"""Fits the network with PyTorch, through the same forward pass that extraction runs."""

from collections import defaultdict
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch.nn import functional

from training.examples import Example
from web_tools.extraction.html.features import Tree
from web_tools.extraction.html.network import ROUNDS, Network

WIDTH = 64
MESSAGE_WIDTH = 24
TOKEN_WIDTH = 24
WHEREABOUTS_WIDTH = 12
FEWEST_SITES = 8
EPOCHS = 14
PAGES_PER_STEP = 8
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.1
DROPOUT = 0.1
F1_WEIGHT = 2.0
ALTERED_SHARE = 0.4
TOKEN_DROPOUT = 0.2
# The shares of pages shown without each kind of token, as old and foreign pages come.
WITHOUT_CLASSES, WITHOUT_LANDMARKS, WITHOUT_WORDS = 0.15, 0.25, 0.3
LANDMARKS = "<article <aside <figcaption <figure <footer <header <main <nav <section <time".split()  # noqa: SIM905


class TrainedNetwork(Network):
    """The network's primitives in PyTorch."""

    xp = torch
    dropout = 0.0

    def dense(self, name, rows):
        return torch.addmm(self.weights[f"{name}_bias"], rows, self.weights[name])

    def relu(self, rows):
        rows = rows.relu()
        if self.dropout:
            # Whole channels at a time: far cheaper than a mask for each row, and as good.
            rows = rows * functional.dropout(torch.ones(rows.shape[1]), self.dropout)
        return rows

    def take(self, rows, indices):
        return rows.index_select(0, indices)


@dataclass
class Encoded:
    """An example with its tokens as rows of the embedding tables."""

    example: Example
    labels: np.ndarray
    words: np.ndarray


def fit(pages: list[tuple[str, list[Example]]], seed: int) -> dict[str, np.ndarray]:
    """The weights and vocabularies learned from each site's examples."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    vocabularies = {kind: _vocabulary(pages, kind) for kind in ("labels", "words")}
    encoded = [[_encode(example, vocabularies) for example in copies] for _, copies in pages]
    weights = _initial_weights(pages[0][1][0].features.numbers.shape[1], vocabularies)
    network = TrainedNetwork(weights)
    network.dropout = DROPOUT
    steps = len(pages) // PAGES_PER_STEP
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=EPOCHS * steps, pct_start=0.15
    )
    masks = Masks(vocabularies, rng)
    for _ in range(EPOCHS):
        for chosen in np.array_split(rng.permutation(len(pages)), steps):
            batch = [_pick(encoded[index], rng) for index in chosen]
            loss = _loss(_forward(network, batch, masks), [item.example for item in batch])
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
            optimizer.step()
            schedule.step()
    result = {name: value.detach().numpy().astype(np.float16) for name, value in weights.items()}
    for kind, tokens in vocabularies.items():
        result[f"{kind}_tokens"] = np.frombuffer(" ".join(tokens).encode(), dtype=np.uint8)
    return result


def _vocabulary(pages: list[tuple[str, list[Example]]], kind: str) -> dict[str, int]:
    """Only tokens that many sites share, so that no site can be learned by heart."""
    sites = defaultdict(set)
    for site, copies in pages:
        for token in set(getattr(copies[0].features, kind)):
            sites[token].add(site)
    common = sorted(token for token, found in sites.items() if len(found) >= FEWEST_SITES)
    # The newline that closes each bag sorts first, and so is row 0.
    return {token: row for row, token in enumerate(common)}


def _encode(example: Example, vocabularies: dict[str, dict[str, int]]) -> Encoded:
    rows = {
        kind: np.array([known[t] for t in getattr(example.features, kind) if t in known])
        for kind, known in vocabularies.items()
    }
    return Encoded(example, **rows)


def _pick(copies: list[Encoded], rng: np.random.Generator) -> Encoded:
    altered = len(copies) > 1 and rng.random() < ALTERED_SHARE
    return copies[rng.integers(1, len(copies)) if altered else 0]


def _initial_weights(numbers: int, vocabularies: dict) -> dict[str, torch.Tensor]:
    shapes = {"input": (numbers + 3 * TOKEN_WIDTH, WIDTH)}
    for number in range(ROUNDS):
        heard = WIDTH + 6 * MESSAGE_WIDTH + (WHEREABOUTS_WIDTH if number else 0)
        shapes[f"message{number}"] = (WIDTH, MESSAGE_WIDTH)
        shapes[f"update{number}"] = (heard, WIDTH)
        shapes[f"verdict{number}"] = (WIDTH, 1)
    weights = {
        kind: torch.randn(len(tokens), TOKEN_WIDTH) * 0.02 for kind, tokens in vocabularies.items()
    }
    for name, (inputs, outputs) in shapes.items():
        weights[name] = torch.randn(inputs, outputs) * 0.7 / inputs**0.5
        weights[f"{name}_bias"] = torch.zeros(outputs)
    return {name: value.requires_grad_() for name, value in weights.items()}


class Masks:
    """Hides tokens from a page at random, so that the network leans on none too hard."""

    def __init__(self, vocabularies: dict[str, dict[str, int]], rng: np.random.Generator) -> None:
        self.rng = rng
        self.sizes = {kind: len(tokens) for kind, tokens in vocabularies.items()}
        labels = vocabularies["labels"]
        self.is_tag = np.array([token[0] == "<" for token in labels])
        self.aged = np.array([labels["<div" if t in LANDMARKS else t] for t in labels])

    def apply(self, kind: str, rows: np.ndarray) -> np.ndarray:
        """What is left of one page's tokens."""
        chance = self.rng.random
        shown = chance(self.sizes[kind]) > TOKEN_DROPOUT
        if kind == "words":
            shown &= chance() > WITHOUT_WORDS
        else:
            shown = shown & (chance() > WITHOUT_CLASSES) | self.is_tag
            rows = self.aged[rows] if chance() < WITHOUT_LANDMARKS else rows
        shown[0] = True
        return rows[shown[rows]]


def _forward(network: TrainedNetwork, batch: list[Encoded], masks: Masks) -> list[torch.Tensor]:
    features = [item.example.features for item in batch]
    tree = _forest([each.tree for each in features])
    bags = {}
    for kind in ("labels", "words"):
        rows = np.concatenate([masks.apply(kind, getattr(item, kind)) for item in batch])
        counts = np.diff(np.flatnonzero(rows == 0), prepend=-1)
        offsets = torch.from_numpy(counts.cumsum() - counts)
        sums = functional.embedding_bag(
            torch.from_numpy(rows), network.weights[kind], offsets, mode="sum"
        )
        bags[kind] = sums / torch.from_numpy(counts[:, None]).sqrt()
    bag_counts = [each.label_of.max() + 2 for each in features]
    label_of = _shifted([f.label_of for f in features], bag_counts)
    kind_of = _shifted(
        [np.full_like(f.label_of, f.label_of.max() + 1) for f in features], bag_counts
    )
    openings = torch.zeros(len(label_of), TOKEN_WIDTH).index_copy(0, tree.leaves, bags["words"])
    tokens = torch.cat(
        [network.take(bags["labels"], label_of), openings, network.take(bags["labels"], kind_of)], 1
    )
    numbers = torch.from_numpy(np.concatenate([each.numbers for each in features]))
    return network.log_odds(tree, numbers, tokens)


def _forest(trees: list[Tree]) -> Tree:
    """Several pages as one tree of tensors."""
    nodes, blocks = [len(tree.start) for tree in trees], [len(tree.sizes) for tree in trees]
    joined = {}
    for name in (field.name for field in fields(Tree)):
        counts = nodes if name in ("parent", "previous", "next", "root", "leaves") else blocks
        counts = [0] * len(trees) if name == "sizes" else counts
        joined[name] = _shifted([getattr(tree, name) for tree in trees], counts)
    return Tree(**joined)


def _shifted(arrays: list[np.ndarray], counts: list[int]) -> torch.Tensor:
    offsets = np.cumsum([0, *counts[:-1]]).tolist()
    return torch.from_numpy(np.concatenate([a + o for a, o in zip(arrays, offsets, strict=True)]))


def _loss(verdicts: list[torch.Tensor], batch: list[Example]) -> torch.Tensor:
    """Cross-entropy, which is easy to descend, plus each page's expected loss of F1."""

    def joined(arrays):
        return torch.from_numpy(np.concatenate(list(arrays))).float()

    target = joined(example.target for example in batch)
    words = joined(example.lengths * example.trust for example in batch)
    weight = joined(_block_weights(example) for example in batch)
    page = joined(np.full(len(example.target), i) for i, example in enumerate(batch)).long()
    log_odds = torch.cat(verdicts, 1)
    entropy = functional.binary_cross_entropy_with_logits(
        log_odds, target[:, None].expand_as(log_odds), weight[:, None], reduction="none"
    ).sum(0)
    chance = log_odds[:, -1].sigmoid()
    parts = torch.stack([2 * chance * target, chance + target], 1) * words[:, None]
    hits, total = torch.zeros(len(batch), 2).index_add(0, page, parts).T
    confidence = torch.tensor([float(np.median(example.trust)) for example in batch])
    missed = ((1 - hits / (total + 1)) * confidence).sum()
    return (entropy[-1] + 0.3 * entropy[:-1].sum() + F1_WEIGHT * missed) / len(batch)


def _block_weights(example: Example) -> np.ndarray:
    """Each page counts alike, and within it long blocks count more."""
    weight = (example.lengths + 3) ** 0.75
    return weight * example.trust / (weight @ example.target + weight.sum()) * 1.5
