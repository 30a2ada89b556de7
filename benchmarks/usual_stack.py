"""What Paravent is measured against: Presidio, spaCy's fr_core_news_md, the same embedder, plain Qdrant.

Each choice favours it: its best batch size, no overlap between chunks, and an index that is never on disk.
"""

import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from qdrant_client import QdrantClient, models
from sentence_transformers import SentenceTransformer

from paravent.finding import SafeText
from paravent.settings import DEFAULT_EMBEDDER
from paravent.transform.chunks import split

# Presidio's e-mail recogniser would download the public suffix list. This uses the copy in the package.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


class UsualStack:
    def __init__(self) -> None:
        self.model = SentenceTransformer(DEFAULT_EMBEDDER, device="cpu")
        self._qdrant = QdrantClient(":memory:")
        size = len(self.embed([""])[0])
        self._qdrant.create_collection("all", models.VectorParams(size=size, distance=models.Distance.COSINE))

    @cached_property
    def _analyser(self) -> Any:
        nlp = SpacyNlpEngine(models=[{"lang_code": "fr", "model_name": "fr_core_news_md"}])
        return AnalyzerEngine(nlp_engine=nlp, supported_languages=["fr"])

    def deidentify(self, text: str) -> str:
        pieces, copied = [], 0
        for found in sorted(self._analyser.analyze(text, "fr"), key=lambda found: found.start):
            if found.start >= copied:
                pieces += text[copied : found.start], f"<{found.entity_type}>"
            copied = max(copied, found.end)
        return "".join([*pieces, text[copied:]])

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        tokens = self.model.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        return [len(ids) for ids in tokens]

    def chunks(self, texts: Sequence[str]) -> list[str]:
        window = self.model.max_seq_length - 2
        return [chunk for text in texts for chunk in split(SafeText(text), self.count_tokens, window)]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self.model.encode(
            list(texts), batch_size=8, normalize_embeddings=True, show_progress_bar=False
        )

    def ingest(self, texts: Sequence[str], subject_id: str) -> None:
        chunks = self.chunks([self.deidentify(text) for text in texts])
        points = [
            models.PointStruct(
                id=str(uuid.uuid4()), vector=vector.tolist(), payload={"text": chunk, "subject": subject_id}
            )
            for chunk, vector in zip(chunks, self.embed(chunks), strict=True)
        ]
        self._qdrant.upsert("all", points)
