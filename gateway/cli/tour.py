"""The steps of the demo. Every line that it shows comes from the real pipeline."""

import shlex
from pathlib import Path

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from paravent import demo_records
from paravent.alias_format import ALIAS
from paravent.cli.common import progress
from paravent.errors import BlockedError, ParaventError, SubjectError
from paravent.gateway import Gateway
from paravent.services import ingest_manifest, open_context, source_documents
from paravent.settings import Settings

_RECORDS = Path(next(iter(demo_records.__path__)))
_LETTER = _RECORDS / "dossier-1" / "lettre-cardiologie.txt"
_PATIENT = "7730526931"
_QUESTION = "Quel anticoagulant prend Mme Delorme ?"
_LONG_RECORD, _LATEST = "7730719845", "dernière créatinine ?"
_LEAK = "La patiente, Mireille Delorme (tél. 02 61 91 48 27), prend de l'apixaban."
_SHARED_SETTINGS = {"embedder", "ca_file", "llm_url", "llm_model", "llm_api_key", "llm_timeout"}


class Tour:
    def __init__(self, data: Path, *, kept: bool) -> None:
        # The models are the user's, but never their Qdrant, database or Vault.
        settings = Settings(data=data, **Settings.load().model_dump(include=_SHARED_SETTINGS))
        self._context = open_context(settings)
        self._gateway = Gateway(self._context)
        self._kept = kept
        self._console = Console(markup=False, highlight=False, width=min(Console().width, 110))

    def run(self) -> None:
        steps = {
            "Ingest the records": self._ingest,
            "A letter, before and after": self._before_and_after,
            "What the index really holds": self._index,
            "A question that names the patient": self._ask,
            "A question about six years of documents": self._ask_latest,
            "An answer that carries an identifier": self._block,
            "Erase the patient (GDPR art. 17)": self._erase,
            "The same question again": self._ask_again,
        }
        with self._gateway:
            for number, (title, step) in enumerate(steps.items(), 1):
                self._console.print()
                self._console.rule(Text(f"{number}. {title}", "bold"), align="left")
                step()
        self._next_steps()

    def _ingest(self) -> None:
        self._console.print(
            "Loading the models. The first run downloads the embedder, about 480 MB.", style="dim"
        )
        results = []
        with progress() as bars:
            for result in bars.track(
                ingest_manifest(self._context, _RECORDS / "manifest.csv"), description="Ingesting"
            ):
                if result.status != "indexed":
                    raise ParaventError(f"The demo stopped at {result.name}: {result.reason}")
                results.append(result)
        patients = {subject for result in results for subject in result.subjects}
        self._console.print(
            f"{len(results)} documents of {len(patients)} invented patients: "
            "pseudonymised, verified, embedded and sealed."
        )

    def _before_and_after(self) -> None:
        [letter] = source_documents(self._context, _PATIENT, str(_LETTER.resolve()))
        self._panel(_LETTER.read_text(encoding="utf-8"), "Before")
        self._panel(letter.page_content, "After: what the embedder and an LLM see")
        self._console.print(
            "The medicine stays, and dates keep their intervals: J+n counts days from a secret origin."
        )

    def _index(self) -> None:
        record = self._context.record(_PATIENT, "search")
        self._console.print(f"Her vectors in Qdrant, under the random tag {record.tag}:")
        for sealed in record.sealed_vectors():
            self._console.print(f"  {sealed[:24].hex()}...  {len(sealed):,} bytes", style="dim")
        self._console.print("Text and vectors are AES-256-GCM ciphertext, under keys that are hers alone.")

    def _ask(self) -> None:
        self._console.print(f"> {_QUESTION}", style="bold")
        answer = self._gateway.ask(_QUESTION, k=2)
        self._panel(answer.text, "Answer" if answer.complete else "Answer, cut short")
        sources = dict.fromkeys(str(source.metadata["source"]) for source in answer.sources)
        self._console.print(f"Sources: {', '.join(sources)}")
        self._console.print("Another patient takes an anticoagulant too. Only her record was opened.")

    def _ask_latest(self) -> None:
        self._console.print(f"> {_LATEST}", style="bold")
        answer = self._gateway.ask(_LATEST, _LONG_RECORD, budget=900)
        self._panel(answer.text, "Answer" if answer.complete else "Answer, cut short")
        self._console.print(
            "Each passage comes with its document's day and type. "
            "A model can tell which is the latest, and never sees a calendar date."
        )

    def _block(self) -> None:
        self._console.print(f"Suppose that a model wrote: {_LEAK}")
        try:
            self._gateway.check(_LEAK, _PATIENT)
        except BlockedError as error:
            self._console.print(str(error), style="red")
        else:
            raise ParaventError(
                "The guard let the demo's answer through, which is a fault. Please report it."
            )

    def _erase(self) -> None:
        receipt = self._gateway.erase(_PATIENT, reason="art. 17")
        receipt.verify(self._gateway.public_key)
        destroyed = (f"{what} {count}" for what, count in receipt.destroyed.items() if count)
        lines = {
            "Erased at": receipt.erased_at,
            "Destroyed": ", ".join(destroyed),
            "Checked": ", ".join(receipt.checked),
            "Out of reach": ", ".join(receipt.outside_reach),
            "Signature": f"{receipt.signature[:32]}... (Ed25519, verified with the public key alone)",
        }
        self._panel(
            "\n".join(f"{name}: {value}" for name, value in lines.items()).replace("_", " "), "Receipt"
        )

    def _ask_again(self) -> None:
        self._console.print(f"> {_QUESTION}", style="bold")
        try:
            self._gateway.ask(_QUESTION)
        except SubjectError as error:
            self._console.print(f"Refused. {error}", style="red")
        else:
            raise ParaventError("An erased patient was found, which is a fault. Please report it.")

    def _next_steps(self) -> None:
        if self._kept:
            data = shlex.quote(str(self._context.settings.data))
            advice = f'Next: paravent ask "Quel anticoagulant prend M. Benali ?" --data {data}'
        else:
            advice = "The demo's store is now deleted. To keep it and explore it: paravent demo --data demo"
        self._console.print(f"\n{advice}", soft_wrap=True)

    def _panel(self, content: str, title: str) -> None:
        text = Text(content.strip())
        for alias in ALIAS.finditer(text.plain):
            text.stylize("cyan", *alias.span())
        self._console.print(Panel(text, title=title, title_align="left"))
