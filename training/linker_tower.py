"""Trains the linker's tower: a text's category and sort, and which texts mean the same."""

from __future__ import annotations

import json
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, normalize
from torch.nn.utils.rnn import pad_sequence

from beancount_rag.ask.link.lookup import accounts_in
from beancount_rag.index.passages import embeddable
from beancount_rag.index.text_index import account_text
from beancount_rag.models.encoder import WIDTH, Encoder
from beancount_rag.models.meanings import SORTS
from beancount_rag.models.torch_layers import Embedder, Layers, pooled, tensors
from beancount_rag.text.words import readable
from training.bench import Bench
from training.corpus.concepts import HERE, LANGUAGES, concepts, lineage, near_synonyms, things
from training.data.charts import draft_chart
from training.data.vocabulary import Vocabulary, names, seen, seen_items, typo
from training.loop import fit

PAIRS = 32
_NARRATED = (
    "new {}",
    "replacement {}",
    "{} for Robin",
    "{}, second hand",
    "large {} and delivery",
    "{} (black)",
)
_WRAPPINGS = ("{} bill", "{} costs", "{} payments", "{} account", "{} stuff", "{} expenses")


@dataclass(frozen=True)
class Text:
    """A training text, with its category and its sort."""

    words: str
    concept: str | None
    sort: str


def write_taxonomy(path: Path) -> None:
    """Writes the categories as the product reads them."""
    listed = {
        c.id: {"root": c.root, "within": sorted(lineage(c.id)), "near": near_synonyms(c.id)}
        for c in concepts().values()
    }
    lines = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in listed.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _account_paths(random: Random) -> dict[str | None, set[str]]:
    paths = defaultdict(set)
    for _ in range(70):
        chart = draft_chart(
            Vocabulary(random, novel=False), random.choice(["en"] * 7 + ["de", "fr", "es"])
        )
        for account, concept in chart.concept_of.items():
            if concept or account not in chart.called:
                paths[concept].add(account_text(account))
    return paths


def synonym_groups(random: Random) -> list[list[Text]]:
    """Texts that mean the same, group by group."""
    idioms = tomllib.loads((HERE / "idioms.toml").read_text(encoding="utf-8"))
    paths, groups = _account_paths(random), []
    for concept in concepts().values():
        phrases = [p for listed in concept.phrases.values() for p in seen("phrase", listed)]
        phrases += [a for listed in concept.accounts.values() for a in seen("account", listed)]
        phrases += idioms.get(concept.id, [])
        phrases += [typo(phrase, random) for phrase in random.sample(phrases, 6)]
        plainest = concept.phrases["en"][:8]
        phrases += [random.choice(_WRAPPINGS).format(p) for p in seen("phrase", plainest)[:4]]
        found = sorted(paths[concept.id])
        words = {*map(readable, phrases), *random.sample(found, min(len(found), 25))}
        groups.append([Text(text, concept.id, "category") for text in sorted(words)])
        groups += [
            [Text(embeddable(m), concept.id, "merchant")]
            for m in seen("merchant", concept.merchants)
        ]
        for _ in range(8 if concept.merchants else 0):
            shop = Vocabulary(random, novel=False).shop(concept, random.choice(["en", *LANGUAGES]))
            groups.append([Text(embeddable(shop), concept.id, "merchant")])
        for item in seen_items(concept):
            groups.append(
                [Text(embeddable(t), concept.id, "item") for ts in item.values() for t in ts]
            )
    # A word for a whole category stays one, though it may name a thing as well.
    categories = {text.words for group in groups for text in group if text.sort == "category"}
    for concept_id, said in things():
        dressed = [random.choice(_NARRATED).format(name) for name in said[:2]]
        own = sorted({embeddable(name) for name in said + dressed} - categories)
        groups.append([Text(text, concept_id, "item") for text in own])
    corpus = names()
    groups += [
        [Text(readable(name), None, "merchant")]
        for name in corpus["firms"][:110] + corpus["people"][:110]
    ]
    strange = [text for listed in corpus["absent"].values() for text in seen("item", listed)]
    groups += [[Text(readable(text), None, "item")] for text in strange]
    groups += [
        [Text(readable(text), None, "other")]
        for text in corpus["groupings"] + corpus["projects"][:40]
    ]
    groups += [
        [Text(readable(t), None, "other") for t in place.values()]
        for place in corpus["places"][:60]
    ]
    for commodity in corpus["commodities"][:30]:
        said = [commodity["ticker"], commodity["name"], *commodity["words"]]
        groups.append([Text(readable(text), None, "other") for text in said])
    return groups


def _family(text: Text) -> str:
    return (text.concept or "").partition(".")[0]


def _place(
    pair: list[tuple[int, Text]], shuffle: dict[str, float], random: Random
) -> tuple[float, ...]:
    length = max(len(text.words) for _, text in pair) + 14 * random.random()
    first = pair[0][1]
    if first.sort == "item" and random.random() < 0.4:
        return 1, length // 30, shuffle[_family(first)], length
    return 0, length


def _batches(groups: list[list[Text]], epochs: int, random: Random) -> list[list[tuple[int, Text]]]:
    """Texts come in pairs from one group, so that most have a synonym in their batch."""
    batches, families = [], sorted({_family(text) for group in groups for text in group})
    for _ in range(epochs):
        pairs = []
        for index, group in enumerate(groups):
            members = [(index, text) for text in random.sample(group, len(group))]
            pairs += [members[start : start + 2] for start in range(0, len(members), 2)]
        # Mostly by length, to save padding. Things of one family also meet, as hard negatives.
        shuffle = {family: random.random() for family in families}
        pairs.sort(key=lambda pair: _place(pair, shuffle, random))
        epoch = [
            [m for pair in pairs[s : s + PAIRS] for m in pair] for s in range(0, len(pairs), PAIRS)
        ]
        batches += random.sample(epoch, len(epoch))
    return batches


def _contrast(vectors: Tensor, groups: Tensor) -> Tensor:
    others = ~torch.eye(len(groups), dtype=torch.bool)
    synonyms = (groups[:, None] == groups) & others
    unit = normalize(vectors)
    chances = (12 * unit @ unit.T).masked_fill(~others, -1e4).log_softmax(1)
    return -(chances * synonyms).sum() / synonyms.sum().clamp(min=1)


class LinkerTower(nn.Module):
    """The linker's copy of the top layers, under heads for a text's category and sort."""

    def __init__(self, layers: Layers, concepts: int, device: torch.device) -> None:
        super().__init__()
        self.layers, self._device = layers, device
        sizes = {"concept": concepts + 1, "sort": len(SORTS)}
        self.heads = nn.ModuleDict({name: nn.Linear(WIDTH, size) for name, size in sizes.items()})

    def forward(self, frozen: Sequence[Tensor]) -> Tensor:
        """Each text's embedding, on the CPU, from its token vectors after the frozen layers."""
        vectors = dropout(pad_sequence([*frozen], batch_first=True), 0.1, self.training)
        real = torch.arange(vectors.shape[1]) < torch.tensor([*map(len, frozen)])[:, None]
        return pooled(self.layers(vectors.to(self._device), real.to(self._device)).cpu(), real)


def train_linker(
    encoder: Encoder, epochs: int, random: Random, device: torch.device
) -> LinkerTower:
    """Trains the tower on the corpus's groups of synonyms."""
    groups, ids = synonym_groups(random), [*concepts(), None]
    texts, weights = sorted({text.words for group in groups for text in group}), encoder.weights()
    copied = {n.replace("top.", "tuned."): w for n, w in weights.items() if n.startswith("top.")}
    embedder, frozen = Embedder.of(weights | copied).to(device), dict[str, Tensor]()
    for some in encoder.batches(texts):
        padded = embedder.frozen(*tensors(some, device)).cpu()
        for row, vectors, real in zip(some.rows, padded, some.real, strict=True):
            frozen[texts[row]] = vectors[: real.sum()]
    linker = LinkerTower(embedder.tuned, len(ids) - 1, device)

    def loss_of(batch: list[tuple[int, Text]]) -> Tensor:
        embeddings = linker([frozen[text.words] for _, text in batch])
        logits = {name: head(embeddings) for name, head in linker.heads.items()}
        wanted = torch.tensor([ids.index(text.concept) for _, text in batch])
        sorts = torch.tensor([SORTS.index(text.sort) for _, text in batch])
        return (
            cross_entropy(logits["concept"], wanted, label_smoothing=0.03)
            + 0.5 * cross_entropy(logits["sort"], sorts, label_smoothing=0.05)
            + _contrast(embeddings, torch.tensor([index for index, _ in batch]))
        )

    fit(linker, _batches(groups, epochs, random), loss_of, 3e-4)
    return linker


def is_nearest(bench: Bench) -> list[bool]:
    """For each phrase that means some accounts, whether the nearest account is one of them."""
    books, models = bench.snapshot.books, bench.snapshot.models
    pairs = ((readable(one.text), accounts_in(one.condition, books)) for one in bench.phrases)
    meant = {text: accounts for text, accounts in pairs if accounts}
    phrases, paths = (
        models.linker.meanings(models.embed(texts))
        for texts in (list(meant), [account_text(account) for account in books.accounts])
    )
    nearest = (phrases.plain @ paths.plain.T + phrases.tuned @ paths.tuned.T).argmax(1)
    return [books.accounts[row] in own for row, own in zip(nearest, meant.values(), strict=True)]
