"""A mother and her child, each a subject, with her name in his record."""

from datetime import date

from langchain_core.documents import Document

from paravent import Caller, Subject
from paravent.caller import PERMISSIONS

MOTHER = Subject("7730512648", "Odile", "Vasseur", date(1981, 4, 2))
CHILD = Subject("8841623759", "Léo", "Vasseur", date(2015, 9, 17))
DPO = Caller("dpo", PERMISSIONS)
HER_LETTER = "Mme Odile Vasseur prend de l'apixaban. Téléphone : 06 39 98 12 47."
HIS_LETTER = (
    "Léo Vasseur a une otite. Il est accompagné de sa mère, Mme Odile Vasseur, et vu par le Dr Paul Morin."
)


def admit_family(gateway):
    assert gateway.ingest([Document(HER_LETTER, id="hers")], MOTHER).indexed == 1
    assert gateway.ingest([Document(HIS_LETTER, id="his")], CHILD).indexed == 1
    return gateway.as_caller(DPO)


def way_back(gateway, subject):
    return {alias["value"] for alias in gateway.export(subject, "test")["aliases"].values()}
