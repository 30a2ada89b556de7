"""Tries the verifier on planted identifiers each time a dossier is written. All of them are invented."""

from datetime import date
from typing import Any

from paravent.evidence.evaluation_rates import rate
from paravent.policies.schema import Policy
from paravent.subject import Subject
from paravent.verify.verifier import Verifier

_SUBJECT = Subject("5502817346", "Apolline", "Quennevière", date(1963, 7, 19))
_PLANTED = (
    ("FR_NIR", "Numéro de sécurité sociale 2 63 07 33 063 118 42."),
    ("IBAN", "Virement sur FR76 3000 6000 0112 3456 7890 189."),
    ("CARD", "Carte 4111111111111111 refusée."),
    ("EMAIL", "Écrire à a.q@example.org."),
    ("PHONE", "Rappeler le 06 39 98 41 27."),
    ("ADDRESS", "Domiciliée 14 rue des Glycines."),
    ("PLATE", "Véhicule AB-123-CD."),
    ("PERSON", "Ordonnance remise à QUENNEVIERE Apolline."),
    ("BIRTH_DATE", "Née le 19 juillet 1963."),
    ("PATIENT_ID", "Dossier 5502817346."),
)


def planted_test(policy: Policy) -> dict[str, Any]:
    """Counts the planted identifiers that the verifier stops. Types that the policy keeps are not planted."""
    verifier = Verifier(policy)
    texts = [text for entity, text in _PLANTED if policy.entities[entity].action != "keep"]
    return rate(sum(bool(verifier.inspect(text, _SUBJECT).residues) for text in texts), len(texts))
