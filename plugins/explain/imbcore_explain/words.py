"""The words of a text that push its row's log-odds most."""

import re

import attrs
import numpy as np
from scipy import sparse

from imbcore_explain.game import Game, Points

WORD = re.compile(r"\w+(?:['\N{RIGHT SINGLE QUOTATION MARK}]\w+)?")
MOST_TRIED, MOST_NAMED, LEAST_SHARE = 60, 3, 0.25


def telling_words(game: Game, point: Points, index: int, code: int, direction: float) -> list[str]:
    """Of one row's text: the words without which its log-odds move back furthest."""
    text = point.rows.values(index)[0] or ""
    words = list({word.casefold(): word for word in WORD.findall(text)}.values())[:MOST_TRIED]
    if len(words) < 2:
        return words
    shortened = [re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", " ", text, flags=re.IGNORECASE) for word in words]
    rows = point.rows.take(np.zeros(len(words) + 1, np.intp))
    rows.cells[:, index] = np.arange(len(rows))
    features = game.encoded(attrs.evolve(rows, unseen={**rows.unseen, index: [text, *shortened]})).features
    log_odds = game.log_odds_of_scores(game.scores(features), np.full(len(rows), code))
    pushes = direction * (log_odds[0] - log_odds[1:])
    if not sparse.issparse(features) and (own := game.player_of_feature == index).any():
        # Trees change in steps, so no one word may matter. Then it counts how far each takes the text from the usual.
        away = (features[0] - game.background.features.mean(axis=0))[own]
        pushes += 1e-3 * (features[0] - features[1:])[:, own] @ away / (away @ away + 1e-12)
    order = np.argsort(-pushes, kind="stable")[:MOST_NAMED]
    return [words[at] for at in order if pushes[at] > max(0, LEAST_SHARE * pushes.max())]
