"""Fits the network with PyTorch, through the same forward pass that extraction runs."""

from collections.abc import Iterable

import numpy as np
import torch
from torch.nn import functional

from training.batches import Batch, Batcher, common_tokens
from training.examples import Example
from web_tools.extraction.html.choose.classifier import KINDS
from web_tools.extraction.html.choose.network import ROUNDS, GraphNetwork

WIDTH = 48
MESSAGE_WIDTH = 16
TOKEN_WIDTH = 16
WHEREABOUTS_WIDTH = 25

EPOCHS = 24
PAGES_PER_STEP = 8
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.25
DROPOUT = 0.1
ALTERED_SHARE = 0.55
PLENTIFUL_KINDS = ("article", "documentation")
# Other pages are few, and all but articles lose content easily, so both count for more.
OTHER_KINDS_DRAWN, OTHER_KINDS_CONTENT = 2, 1.5
BOILERPLATE_SHARE = 0.2
EARLY_ROUNDS_WEIGHT, F1_WEIGHT, KIND_WEIGHT = 0.3, 1.0, 0.2


class TrainedNetwork(GraphNetwork):
    """The network's primitives in PyTorch."""

    xp = torch

    def dense(self, name, rows):
        return torch.addmm(self.weights[f"{name}_bias"], rows, self.weights[name])

    def relu(self, rows):
        # Whole channels are dropped, which is far cheaper than a mask for each row.
        return rows.relu() * functional.dropout(torch.ones(rows.shape[1]), DROPOUT)

    def take(self, rows, indices):
        return rows.index_select(0, indices)

    def alike_sums(self, values, groups):
        return self.take(torch.zeros(len(values)).index_add(0, groups, values), groups)

    def running_totals(self, rows):
        return torch.cat([rows[:1] * 0, rows]).cumsum(0)


def fit(pages: list[list[Example]], seed: int) -> dict[str, np.ndarray]:
    """The weights and vocabulary learned from `pages`, each given with its altered copies."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    originals = [copies[0] for copies in pages]
    known = common_tokens(originals)
    batcher = Batcher(known, rng)
    weights = _initial_weights(originals[0].features.numbers.shape[1], len(known))
    network = TrainedNetwork(weights)

    steps = EPOCHS * len(pages) // PAGES_PER_STEP
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.15)
    draws = [1 if page.kind in PLENTIFUL_KINDS else OTHER_KINDS_DRAWN for page in originals]
    pool = np.repeat(range(len(pages)), draws)
    order = np.concatenate([rng.permutation(pool) for _ in range(EPOCHS)])
    for chosen in order[: steps * PAGES_PER_STEP].reshape(steps, -1):
        examples = [_pick(pages[index], rng) for index in chosen]
        optimizer.zero_grad()
        _loss(_forward(network, batcher.batch(examples)), examples).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimizer.step()
        schedule.step()

    result = {name: value.detach().numpy().astype(np.float16) for name, value in weights.items()}
    return result | {"vocabulary": known}


def _pick(copies: list[Example], rng: np.random.Generator) -> Example:
    altered = len(copies) > 1 and rng.random() < ALTERED_SHARE
    return copies[rng.integers(1, len(copies)) if altered else 0]


def _initial_weights(numbers: int, tokens: int) -> dict[str, torch.Tensor]:
    shapes = {"input": (numbers + 2 * TOKEN_WIDTH, WIDTH)}
    for number in range(ROUNDS):
        heard = WIDTH + 6 * MESSAGE_WIDTH + (WHEREABOUTS_WIDTH if number else 0)
        shapes[f"message{number}"] = (WIDTH, MESSAGE_WIDTH)
        shapes[f"update{number}"] = (heard, WIDTH)
        # The last round also guesses the kind of page.
        shapes[f"verdict{number}"] = (WIDTH, 1 + len(KINDS) * (number == ROUNDS - 1))
    weights = {"tokens": torch.randn(tokens, TOKEN_WIDTH) * 0.02}
    for name, (inputs, outputs) in shapes.items():
        weights[name] = torch.randn(inputs, outputs) * 0.7 / inputs**0.5
        weights[f"{name}_bias"] = torch.zeros(outputs)
    return {name: value.requires_grad_() for name, value in weights.items()}


def _forward(network: TrainedNetwork, batch: Batch) -> list[torch.Tensor]:
    starts = batch.bag_sizes.cumsum(0) - batch.bag_sizes
    sums = functional.embedding_bag(batch.tokens, network.weights["tokens"], starts, mode="sum")
    bags = sums / batch.bag_sizes[:, None].sqrt()
    tokens = [network.take(bags, batch.label_of), network.take(bags, batch.kind_of)]
    return network.verdicts(batch.tree, batch.numbers, tokens)


def _loss(verdicts: list[torch.Tensor], examples: list[Example]) -> torch.Tensor:
    """Cross-entropy, which is easy to descend, plus each page's expected loss of F1."""
    target = _joined(example.target for example in examples)
    page = torch.repeat_interleave(torch.tensor([len(example.target) for example in examples]))
    log_odds = torch.stack([verdict[:, 0] for verdict in verdicts])
    weight = _joined(map(_block_weights, examples))
    entropy = functional.binary_cross_entropy_with_logits(
        log_odds, target.expand_as(log_odds), weight, reduction="none"
    ).sum(1)

    chance = log_odds[-1].sigmoid()
    worth = _joined(example.worth * example.trust for example in examples)
    parts = torch.stack([2 * chance * target, chance + target]) * worth
    hits, total = torch.zeros(2, len(examples)).index_add(1, page, parts)
    trust = torch.tensor([float(np.median(example.trust)) for example in examples])
    missed = ((1 - hits / (total + 1)) * trust).sum()

    kinds = [KINDS.index(example.kind) for example in examples]
    wrong_kind = functional.cross_entropy(verdicts[-1][:, 1:], torch.tensor(kinds)[page])
    summed = entropy[-1] + EARLY_ROUNDS_WEIGHT * entropy[:-1].sum() + F1_WEIGHT * missed
    return summed / len(examples) + KIND_WEIGHT * wrong_kind


def _block_weights(example: Example) -> np.ndarray:
    """Pages count about alike, and within one a block counts by its worth."""
    weight = (example.worth + 3) ** 0.75
    content = weight @ example.target
    weight = weight / (content + BOILERPLATE_SHARE * (weight.sum() - content))
    if example.kind != "article":
        weight = weight * (1 + (OTHER_KINDS_CONTENT - 1) * example.target)
    return weight * example.trust


def _joined(arrays: Iterable[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.concatenate(list(arrays))).float()
