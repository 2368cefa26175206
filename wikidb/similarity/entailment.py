"""Paraphrases that word lists cannot see, from an entailment model: the extra `semantic`."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from wikidb.model import WikidbError
from wikidb.similarity.statement import Statement
from wikidb.similarity.verdict import Verdict

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

_LEAST_ENTAILMENT = 0.8
_MOST_CONTRADICTION = 0.2
_BATCH = 32


class Entailment:
    def __init__(self, name: str | None = None) -> None:
        """`name` is a model on the Hugging Face Hub, or a folder that holds one."""
        name = name or DEFAULT_MODEL
        try:
            self._torch = import_module("torch")
            transformers = import_module("transformers")
        except ImportError:
            raise WikidbError(
                "--semantic needs the extra `semantic`, which is not installed. In wikidb's "
                "checkout, run: pip install '.[semantic]'"
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False
            ).eval()
        except Exception as error:  # the hub, its HTTP client and the loaders each have their own
            problem = str(error).strip().partition("\n")[0].rstrip(".")
            raise WikidbError(
                f"Cannot load the model {name}: {problem}. Check the name and the network, or "
                "give --model a folder that holds it."
            ) from error
        labels = {str(label).lower(): n for n, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise WikidbError(
                f"The model {name} does not judge entailment and contradiction. "
                f"Name an NLI model, such as {DEFAULT_MODEL}."
            )
        self._columns = [labels["entailment"], labels["contradiction"]]

    def paraphrases(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Verdict | None]:
        scores = self._score([(x.text, y.text) for a, b in pairs for x, y in ((a, b), (b, a))])
        return [_verdict(*pair, *scores[2 * n : 2 * n + 2]) for n, pair in enumerate(pairs)]

    def _score(self, pairs: list[tuple[str, str]]) -> list[Any]:
        """How surely each first text entails the second, and how surely it contradicts it."""
        scores = []
        for start in range(0, len(pairs), _BATCH):
            premises, hypotheses = map(list, zip(*pairs[start : start + _BATCH], strict=True))
            inputs = self._tokenizer(
                premises, hypotheses, padding=True, truncation=True, return_tensors="pt"
            )
            with self._torch.inference_mode():
                scores += self._model(**inputs).logits.softmax(-1)[:, self._columns].tolist()
        return scores


def _verdict(a: Statement, b: Statement, forth: list[float], back: list[float]) -> Verdict | None:
    """Contradiction only vetoes: the model gives that label to unrelated pairs too."""
    a_covers, b_covers = forth[0] >= _LEAST_ENTAILMENT, back[0] >= _LEAST_ENTAILMENT
    if max(forth[1], back[1]) > _MOST_CONTRADICTION or not (a_covers or b_covers):
        return None
    # The model takes the longer of two bans to say more, when it forbids less.
    is_ban = any(word.is_negative for side in (a, b) for word in side.terms.values())
    if is_ban and not (a_covers and b_covers):
        return None
    score = round(max(forth[0], back[0]), 3)
    return Verdict(
        "similar", score, "the model finds that one entails the other", a_covers, b_covers
    )
