"""Where a model would leave a text that it is made to copy, and for what.

Asked to fix code, a small model mostly copies it, bug and all, so nearly every sample is wasted. Its doubts
show in the tokens that it weighs and passes over. So it is led through the text one token at a time, and
the runners-up are noted. In `(end - start).seconds`, say, it gives `seconds` 0.70 and `total` 0.29.
"""

import math
from collections.abc import Iterator

from selfdebug.models.local.server import Server
from selfdebug.values.chat import Reply, Request, Usage

_RUNNERS_UP = 5


def departures(server: Server, prompt: list[int], request: Request) -> tuple[Reply, ...]:
    """`prompt` is all that comes before the request's prefill."""
    text = request.prefill + request.copy
    # Tokens span the border between the two, so they are cut as one text.
    tokens = server.post("/tokenize", content=text, parse_special=False, with_pieces=True)["tokens"]
    pieces = [_as_bytes(token["piece"]) for token in tokens]
    whole, copied = _as_bytes(text), len(_as_bytes(request.copy))
    known, steps = list(prompt), 0
    left = sum(map(len, pieces))
    found = []
    for token, piece in zip(tokens, pieces, strict=True):
        if left - len(piece) < copied:
            steps += 1
            for other, probability in _next_tokens(server, known):
                # It seldom spells a token in parts, so one that stops short, as `<` of `<=`, departs too.
                if len(other) < len(piece) or not whole[-left:].startswith(other):
                    written = (whole[:-left] + other).decode(errors="ignore")
                    found.append(Reply(written, cut_off=True, probability=probability))
        known.append(token["id"])
        left -= len(piece)
    found.sort(key=lambda reply: -reply.probability)
    return Reply(text, Usage(1, len(known) - steps, steps)), *found[: request.samples]


def _next_tokens(server: Server, tokens: list[int]) -> Iterator[tuple[bytes, float]]:
    # One token a request: llama.cpp gives no probabilities for tokens that it guessed ahead.
    answer = server.post(
        "/completion",
        prompt=tokens,
        n_predict=1,
        n_probs=_RUNNERS_UP,
        temperature=0,
        response_fields=["completion_probabilities"],
    )
    for step in answer.get("completion_probabilities", ()):
        for each in step["top_logprobs"]:
            yield bytes(each["bytes"]), math.exp(each["logprob"])


def _as_bytes(piece: str | list[int]) -> bytes:
    """A token that is part of a character comes as its bytes."""
    return piece.encode(errors="replace") if isinstance(piece, str) else bytes(piece)
