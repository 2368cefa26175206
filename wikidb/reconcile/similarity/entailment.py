"""Paraphrases that word lists cannot see, from an entailment model: the extra `semantic`."""

from collections.abc import Sequence
from importlib import import_module

from wikidb.model import WikidbError

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

_BATCH = 32


class Entailment:
    def __init__(self, name: str | None = None) -> None:
        """Load a model from the Hugging Face Hub, or from a folder."""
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
        loaders = transformers.AutoTokenizer, transformers.AutoModelForSequenceClassification
        try:
            self._tokenizer, self._model = (
                loader.from_pretrained(name, trust_remote_code=False) for loader in loaders
            )
            self._model.eval()
        except Exception as error:  # the hub, its HTTP client and the loaders each have their own
            problem = str(error).strip().partition("\n")[0].rstrip(".")
            raise WikidbError(
                f"Cannot load the model {name}: {problem}. Check the name and the network, or "
                "give --model a folder that holds it."
            ) from error
        labels = {str(label).lower(): n for n, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise WikidbError(
                f"The model {name} does not judge entailment. "
                f"Name an NLI model, such as {DEFAULT_MODEL}."
            )
        self._column = labels["entailment"]

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Score how surely each text of a pair entails the other.

        One way is not enough: to the model, "approve the budget" entails "review the budget".
        """
        scores = self._entailment(list(pairs))
        # Most pairs fail at once, and need no second look.
        likely = [n for n, score in enumerate(scores) if score > 0.5]
        back = self._entailment([pairs[n][::-1] for n in likely])
        for n, score in zip(likely, back, strict=True):
            scores[n] = min(scores[n], score)
        return scores

    def _entailment(self, pairs: list[tuple[str, str]]) -> list[float]:
        scores: list[float] = []
        for start in range(0, len(pairs), _BATCH):
            premises, hypotheses = map(list, zip(*pairs[start : start + _BATCH], strict=True))
            inputs = self._tokenizer(
                premises, hypotheses, padding=True, truncation=True, return_tensors="pt"
            )
            with self._torch.inference_mode():
                scores += self._model(**inputs).logits.softmax(-1)[:, self._column].tolist()
        return scores
