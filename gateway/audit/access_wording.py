"""The sentences of the answer to an access request, in French and in English."""

LANGUAGES = ("fr", "en")

_SENTENCES = {
    "title": ("Réponse à votre demande d’accès", "Answer to your access request"),
    "basis": (
        "Article 15 du règlement général sur la protection des données (RGPD). Établie le {day}.",
        "Article 15 of the General Data Protection Regulation (GDPR). Issued on {day}.",
    ),
    "confirmation": (
        "Nous traitons des données qui vous concernent. Cette réponse couvre celles que conserve notre outil "
        "de recherche dans les documents, Paravent. Elle ne couvre pas nos autres systèmes.",
        "We process data about you. This answer covers what our document search tool, Paravent, holds. It "
        "does not cover our other systems.",
    ),
    "blank": ("À compléter avant l’envoi", "To be filled in before sending"),
    "you": ("Votre identité", "Your identity"),
    "name": ("Nom", "Name"),
    "birth_name": ("Nom de naissance", "Birth name"),
    "birth_date": ("Date de naissance", "Date of birth"),
    "numbers": ("Identifiants", "Identifiers"),
    "units": ("Unités de rattachement", "Units"),
    "processing": ("Le traitement", "The processing"),
    "controller": ("Responsable du traitement", "Controller"),
    "dpo": ("Délégué à la protection des données", "Data protection officer"),
    "purposes": ("Finalités", "Purposes"),
    "categories": ("Catégories de données", "Categories of data"),
    "categories.text": (
        "Votre identité ; le texte de vos documents, qui peut contenir des données de santé ; sa version "
        "pseudonymisée et l’index qui sert à la recherche ; le journal des accès à votre dossier.",
        "Your identity; the text of your documents, which may hold health data; its pseudonymised version "
        "and the index used to search it; the log of access to your record.",
    ),
    "source": ("Origine", "Source"),
    "source.text": (
        "Les documents versés à votre dossier. Chacun est reproduit plus bas, avec ce que nous savons de sa "
        "provenance.",
        "The documents added to your record. Each is copied below, with what we know of its origin.",
    ),
    "retention": ("Durée de conservation", "Retention"),
    "retention.days": (
        "{days} jours après l’ajout du dernier document.",
        "{days} days after the last document is added.",
    ),
    "retention.none": (
        "Aucune durée n’est fixée dans cet outil : le dossier y reste jusqu’à son effacement.",
        "No period is set in this tool: the record stays until it is erased.",
    ),
    "retention.mapping": (
        "Les noms, dates et numéros que remplacent les pseudonymes sont détruits {days} jours après l’ajout "
        "du dernier document.",
        "The names, dates and numbers behind the pseudonyms are destroyed {days} days after the last "
        "document is added.",
    ),
    "legal_hold": (
        "Depuis le {day}, une mesure de conservation interdit l’effacement de ce dossier.",
        "Since {day}, a legal hold forbids the erasure of this record.",
    ),
    "restriction": (
        "Depuis le {day}, le traitement est limité : ce dossier n’est ni interrogé ni transmis.",
        "Since {day}, processing is restricted: this record is neither searched nor sent.",
    ),
    "automated": ("Décision automatisée", "Automated decisions"),
    "automated.text": (
        "Cet outil ne prend aucune décision à votre sujet. Il retrouve des passages, à partir desquels un "
        "modèle de langage peut rédiger une réponse pour un utilisateur habilité.",
        "This tool makes no decision about you. It finds passages, from which a language model may write an "
        "answer for an authorised user.",
    ),
    "rights": ("Vos droits", "Your rights"),
    "rights.text": (
        "Vous pouvez demander au responsable du traitement de rectifier ou d’effacer ces données, ou d’en "
        "limiter le traitement, et vous pouvez vous opposer à ce traitement. Vous pouvez aussi adresser une "
        "réclamation à une autorité de contrôle : en France, la CNIL (www.cnil.fr).",
        "You may ask the controller to rectify or erase this data, or to restrict its processing, and you "
        "may object to that processing. You may also complain to a supervisory authority: in France, the "
        "CNIL (www.cnil.fr).",
    ),
    "recipients": ("Qui a reçu vos données", "Who has received your data"),
    "recipients.none": (
        "Le journal ne mentionne aucune transmission à un destinataire extérieur.",
        "The log shows nothing sent to an outside recipient.",
    ),
    "recipients.text": (
        "Ces destinataires ont reçu des données pseudonymisées, qui restent des données personnelles. Si "
        "l’un d’eux est établi hors de l’Union européenne, vous pouvez demander quelles garanties encadrent "
        "ce transfert.",
        "These recipients received pseudonymised data, which is still personal data. If one is outside the "
        "European Union, you may ask which safeguards cover that transfer.",
    ),
    "recipient": ("Destinataire", "Recipient"),
    "recipient.unnamed": ("Non renseigné", "Not recorded"),
    "received": ("Données transmises", "What was sent"),
    "sent.export": ("Export du dossier", "Export of the record"),
    "sent.copy": ("Copie d’un document", "Copy of a document"),
    "sent.model": ("Passages soumis à un modèle de langage", "Passages sent to a language model"),
    "uses": ("Qui a consulté ou modifié votre dossier", "Who has read or changed your record"),
    "day": ("Date", "Date"),
    "operator": ("Utilisateur", "User"),
    "use": ("Opération", "Operation"),
    "reason": ("Motif", "Reason"),
    "count": ("Nombre", "Count"),
    "use.read": ("Consultation sous pseudonymes", "Read under pseudonyms"),
    "use.clear": ("Consultation en clair", "Read in clear"),
    "use.identity": ("Consultation de votre identité", "Identity looked up"),
    "use.emergency": ("Accès en urgence", "Emergency access"),
    "use.add": ("Ajout d’un document", "Document added"),
    "use.change": ("Mise à jour du dossier", "Record updated"),
    "use.remove": ("Suppression de données", "Data removed"),
    "use.send": ("Transmission ou copie", "Sent or copied"),
    "use.export": ("Édition du dossier complet", "Whole record printed"),
    "use.other": ("Autre opération de gestion", "Other administration"),
    "documents": ("Vos documents", "Your documents"),
    "documents.none": ("Aucun document n’est conservé.", "No document is held."),
    "document": ("Document {number}", "Document {number}"),
    "mark": ("[masqué]", "[withheld]"),
    "withheld": (
        "La mention [masqué] remplace les noms, coordonnées et numéros d’autres personnes, proches ou "
        "professionnels (article 15, paragraphe 4). Elle remplace aussi ceux que nous n’avons pas pu vous "
        "attribuer avec certitude : s’ils sont les vôtres, vous pouvez nous les demander.",
        "[withheld] replaces the names, contact details and numbers of other people, relatives and "
        "professionals alike (article 15(4)). It also replaces those that we could not be sure are yours: if "
        "they are, you may ask us for them.",
    ),
    "unscreened": (
        "Cette copie est intégrale : elle peut nommer d’autres personnes.",
        "This copy is complete: it may name other people.",
    ),
    "lost": (
        "Les autres mentions entre crochets remplacent des valeurs que nous ne conservons pas.",
        "Other text in square brackets replaces values that we do not keep.",
    ),
    "waiting": (
        "Documents non reproduits, car en attente de vérification : {count}.",
        "Documents not copied, because they are waiting to be checked: {count}.",
    ),
    "held": ("Document en attente de vérification", "Document waiting to be checked"),
    "mentions": (
        "Dossiers d’autres personnes où figure un nom semblable au vôtre, non reproduits : {count}.",
        "Other people’s records in which a name like yours appears, not copied: {count}.",
    ),
}

# By action, or else by its first word. None is a step of an operation that has its own entry.
_USES = {
    **dict.fromkeys(("search", "fetch", "guard.input"), "read"),
    **dict.fromkeys(("reidentify", "review.show"), "clear"),
    **dict.fromkeys(("subject.find", "subject.show"), "identity"),
    **dict.fromkeys(("ingest", "quarantine", "review.release", "document.move_in"), "add"),
    **dict.fromkeys(("subject", "refresh", "sync", "hold", "readmit"), "change"),
    **dict.fromkeys(("erased", "delete", "review.drop", "document.move_out", "sync.deleted"), "remove"),
    **dict.fromkeys(("copy", "risk.exported"), "send"),
    **dict.fromkeys(("guard", "ingest.blocked", "ingest.replaced", "interrupted"), None),
    **dict.fromkeys(("quarantine.rare", "emergency.refused"), "other"),
    "emergency": "emergency",
    "export": "export",
}


def say(language: str, key: str, **values: object) -> str:
    return _SENTENCES[key][LANGUAGES.index(language)].format(**values)


def use_of(action: str) -> str | None:
    """Says what an action of the audit log is, in a subject's terms."""
    return _USES.get(action, _USES.get(action.replace(" ", ".").partition(".")[0], "other"))
