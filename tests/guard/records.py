"""Invented people, and shortcuts that the guard's tests share."""

from contextlib import contextmanager
from datetime import date

from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.normalise import folded_words
from paravent.services.ask.conversation import IN_PROCESS, open_guard

DOCTOR = Caller("dr-a", {"search", "reidentify", "cohort"})
NIR = "2 51 04 75 112 034 58"
PHONE = "06 39 98 41 07"
LETTER = Document(
    f"Mme Odile Vasseur, née le 02/04/1951, a été vue le 12/03/2024 par le Dr Paul Kerbrat. Tél. : {PHONE}. "
    "Elle prend de l'apixaban 5 mg matin et soir pour une fibrillation atriale.",
    metadata={"source": "lettre.txt"},
)
NEIGHBOUR = Subject("5519047732", "Marcel", "Trouillard", date(1948, 9, 17))
NEIGHBOURS_LETTER = Document(
    "M. Marcel Trouillard a été vu le 03/01/2023 par le Dr Inès Galtier. Il prend de la warfarine.",
    metadata={"source": "courrier.txt", "medecin": "Dr Inès Galtier"},
)
LOADED = f"Mme Vasseur (NIR {NIR}), tél. {PHONE}, o.vasseur@example.org, vue par le Dr Quennehen."
SECRETS = ("Vasseur", "Odile", "Kerbrat", "Quennehen", NIR, PHONE, "7730512648")


def leaks(anything):
    squeezed = "".join(folded_words(str(anything)))
    return [secret for secret in SECRETS if "".join(folded_words(secret)) in squeezed]


def guard_of(gateway, subject=None, recipient=IN_PROCESS, **options):
    return open_guard(gateway._context, recipient, subject, **options)


def restoring_guard(gateway, subject):
    return guard_of(gateway.as_caller(DOCTOR), subject, reidentify=True, reason="consultation")


def history(gateway, subject, action):
    store = gateway._context.store
    return [event for event in store.history(store.record(subject.id)) if event["action"] == action]


def erase(gateway, subject):
    gateway.erase(subject.id, reason="art. 17")


@contextmanager
def filled_gateway(folder, patient, policy=None, **options):
    with Gateway.open(folder / "filled", policy, **options) as gateway:
        assert gateway.ingest([LETTER], subject=patient).indexed == 1
        yield gateway
