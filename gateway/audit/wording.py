"""What each code of a receipt means, in French and in English."""

SCOPES = {
    "subject": ("Effacement du dossier d’une personne", "Erasure of a subject"),
    "document": ("Effacement de documents", "Erasure of documents"),
    "mentions": (
        "Effacement de l’identité d’une personne dans les dossiers de tiers",
        "Removal of mentions in other records",
    ),
    "way_back": (
        "Destruction des valeurs réelles que remplacent les pseudonymes d’un dossier",
        "Destruction of the way back from aliases",
    ),
    "old_keys": ("Destruction des anciennes clés de chiffrement", "Destruction of the old keys"),
}
DESTROYED = {
    "subject_keys": ("Clés de chiffrement propres à la personne", "Subject keys"),
    "identities": ("Fiches d’identité", "Identities"),
    "alias_tables": ("Tables de correspondance des pseudonymes", "Alias tables"),
    "aliases": ("Valeurs réelles associées à un pseudonyme", "Ways back from aliases"),
    "documents": ("Documents", "Documents"),
    "chunks_with_vectors": ("Passages de l’index de recherche", "Passages and their vectors"),
    "held_documents": ("Documents en attente de vérification", "Held documents"),
    "master_key_versions": ("Anciennes versions de la clé principale", "Master key versions"),
}
MENTIONS = {
    "records": ("Dossiers de tiers où figure un nom semblable", "Other records where this name appears"),
    "documents": ("Documents où il figure", "Documents concerned"),
    "aliases_removed": ("Pseudonymes dont la valeur réelle a été détruite", "Ways back removed"),
    "aliases_left": ("Pseudonymes dont la valeur réelle est conservée", "Ways back left"),
    "held_documents_left": ("Documents en attente de vérification, conservés", "Held documents left"),
    "protected_records": (
        "Dossiers sous mesure de conservation, ou inaccessibles à l’opérateur",
        "Records on legal hold or out of the operator’s scope",
    ),
    "damaged_records": ("Dossiers endommagés, laissés en l’état", "Damaged records, left as they are"),
}
SENTENCES = {
    "recorded_in_ledger": (
        "L’effacement est inscrit dans un registre : restaurer une sauvegarde ne l’annule pas.",
        "The erasure is in the ledger, which every restore replays.",
    ),
    "key_absent_from_files": (
        "Les clés détruites ne figurent plus dans les fichiers de la base des clés, relus en entier.",
        "The key store was rewritten, then scanned: no destroyed key is in it.",
    ),
    "key_absent_from_tables": (
        "Les clés détruites ne figurent plus dans les tables de la base des clés.",
        "The key store was queried: the destroyed keys have no row left.",
    ),
    "no_points_in_index": (
        "L’index de recherche ne contient plus aucune des données effacées.",
        "The index was queried: none of the erased points is left.",
    ),
    "fresh_backup_read_back": (
        "Une sauvegarde chiffrée avec les nouvelles clés a été faite, puis vérifiée.",
        "A backup under the new keys was written, then read back.",
    ),
    "one_master_version_left": (
        "Seule la nouvelle version de la clé principale subsiste.",
        "One version of the master key is left.",
    ),
    "audit_entries": (
        "La date, l’auteur et la nature de chaque opération sur le dossier, sous un numéro aléatoire, dans "
        "le journal d’audit. Le détail de ces opérations est désormais illisible.",
        "In the audit log: time, operator and action, under a random tag. Their details are now unreadable.",
    ),
    "operator_and_reason": (
        "Cette attestation, avec son motif et le nom de l’opérateur, sans limite de durée.",
        "This receipt, with its reason and the operator’s name, for good.",
    ),
    "hash_of_id": (
        "Une empreinte de chaque identifiant de la personne, calculée avec une clé secrète, pour refuser "
        "tout nouvel import de ses données et retrouver cette attestation.",
        "A keyed hash of each of the person’s ids, to refuse a re-ingest and to find this receipt again.",
    ),
    "mentions_in_other_records": (
        "Les mentions de la personne dans les dossiers de tiers. Une liste chiffrée permet de les effacer "
        "sur demande.",
        "The mentions in other records, and a sealed list of them, so that they can be removed on request.",
    ),
    "mentions_beyond_request": (
        "Les mentions de la personne dans les dossiers de tiers. Aucune liste n’en est conservée.",
        "The mentions in other records. No list of them is kept.",
    ),
    "audit_details": (
        "Le détail des opérations passées, chiffré dans le journal d’audit, tant que le dossier existe.",
        "The sealed details in the audit log, for as long as the record exists.",
    ),
    "rest_of_record": ("Le reste du dossier.", "The rest of the record."),
    "pseudonymised_record": (
        "Le texte pseudonymisé et l’identité du titulaire du dossier.",
        "The pseudonymised text, and the identity of the record’s subject.",
    ),
    "source_systems": (
        "Les logiciels et les fichiers d’où proviennent les documents.",
        "The source systems and files.",
    ),
    "already_sent_to_llm": (
        "Les textes déjà transmis à un modèle de langage.",
        "What an LLM has already received.",
    ),
    "copies_held_by_applications": (
        "Les réponses, copies et exports que détiennent des destinataires ou d’autres logiciels.",
        "Answers, copies and exports kept by recipients or by other applications.",
    ),
    "memory_and_disk_blocks": (
        "Les traces qui peuvent subsister en mémoire vive ou dans l’espace libéré des disques.",
        "Traces in memory and in freed disk blocks.",
    ),
    "backups_until_rotation": (
        "Les sauvegardes antérieures. Elles deviendront illisibles au prochain renouvellement de la clé "
        "principale.",
        "Earlier backups, until the next rotation of the master key.",
    ),
    "database_files_until_rotation": (
        "Les journaux et copies internes de la base de données, jusqu’à ce même renouvellement.",
        "PostgreSQL’s logs, replicas and dead rows, until that same rotation.",
    ),
    "old_master_key_copies": (
        "Les copies éventuelles de l’ancienne clé principale. Il revient à l’exploitant de les détruire.",
        "Any copy of the old master key (a file, a Vault snapshot), which the operator must destroy.",
    ),
}
