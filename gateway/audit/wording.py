"""What each code of a receipt means, in French and in English."""

SCOPES = {
    "subject": ("Effacement d’une personne", "Erasure of a subject"),
    "document": ("Effacement de documents", "Erasure of documents"),
    "mentions": ("Retrait des mentions dans d’autres dossiers", "Removal of mentions in other records"),
    "way_back": ("Destruction de la table de correspondance", "Destruction of the way back from aliases"),
    "old_keys": ("Destruction des anciennes clés", "Destruction of the old keys"),
}
DESTROYED = {
    "subject_keys": ("Clés de la personne", "Subject keys"),
    "identities": ("Identités", "Identities"),
    "alias_tables": ("Tables de correspondance", "Alias tables"),
    "aliases": ("Correspondances d’alias", "Ways back from aliases"),
    "documents": ("Documents indexés", "Indexed documents"),
    "chunks_with_vectors": ("Passages et leurs vecteurs", "Passages and their vectors"),
    "held_documents": ("Documents en quarantaine", "Held documents"),
    "master_key_versions": ("Versions de la clé maîtresse", "Master key versions"),
}
MENTIONS = {
    "records": ("Autres dossiers où figure ce nom", "Other records where this name appears"),
    "documents": ("Documents concernés", "Documents concerned"),
    "aliases_removed": ("Correspondances retirées", "Ways back removed"),
    "aliases_left": ("Correspondances conservées", "Ways back left"),
    "held_documents_left": ("Documents en quarantaine conservés", "Held documents left"),
    "protected_records": (
        "Dossiers gelés ou hors habilitation",
        "Records on legal hold or out of the operator’s scope",
    ),
    "damaged_records": ("Dossiers endommagés, laissés en l’état", "Damaged records, left as they are"),
}
SENTENCES = {
    "recorded_in_ledger": (
        "L’effacement est inscrit au registre que toute restauration rejoue.",
        "The erasure is in the ledger, which every restore replays.",
    ),
    "key_absent_from_files": (
        "La base des clés a été réécrite, puis relue : aucune clé détruite n’y figure.",
        "The key store was rewritten, then scanned: no destroyed key is in it.",
    ),
    "key_absent_from_tables": (
        "La base des clés a été interrogée : les clés détruites n’y ont plus de ligne.",
        "The key store was queried: the destroyed keys have no row left.",
    ),
    "no_points_in_index": (
        "L’index a été interrogé : il ne reste aucun des points effacés.",
        "The index was queried: none of the erased points is left.",
    ),
    "fresh_backup_read_back": (
        "Une sauvegarde sous les nouvelles clés a été écrite, puis relue.",
        "A backup under the new keys was written, then read back.",
    ),
    "one_master_version_left": (
        "Il ne reste qu’une version de la clé maîtresse.",
        "One version of the master key is left.",
    ),
    "audit_entries": (
        "Au journal d’audit : date, opérateur et action, sous un identifiant aléatoire. "
        "Leur détail est devenu illisible.",
        "In the audit log: time, operator and action, under a random tag. Their details are now unreadable.",
    ),
    "hash_of_id": (
        "Une empreinte à clé de l’identifiant, pour refuser une réimportation.",
        "One keyed hash of the id, to refuse a re-ingest.",
    ),
    "mentions_in_other_records": (
        "Les mentions dans d’autres dossiers, et leur liste chiffrée, pour les retirer sur demande.",
        "The mentions in other records, and a sealed list of them, so that they can be removed on request.",
    ),
    "mentions_beyond_request": (
        "Les mentions dans d’autres dossiers. Aucune liste n’en est gardée.",
        "The mentions in other records. No list of them is kept.",
    ),
    "audit_details": (
        "Le détail chiffré du journal d’audit, tant que le dossier existe.",
        "The sealed details in the audit log, for as long as the record exists.",
    ),
    "rest_of_record": ("Le reste du dossier.", "The rest of the record."),
    "pseudonymised_record": (
        "Le texte pseudonymisé et l’identité du titulaire du dossier.",
        "The pseudonymised text, and the identity of the record’s subject.",
    ),
    "source_systems": ("Les systèmes et fichiers d’origine.", "The source systems and files."),
    "already_sent_to_llm": ("Ce qu’un modèle de langage a déjà reçu.", "What an LLM has already received."),
    "copies_held_by_applications": (
        "Les réponses, exports et historiques gardés par d’autres applications.",
        "Answers, exports and histories kept by other applications.",
    ),
    "memory_and_disk_blocks": (
        "Les traces en mémoire vive et dans les blocs libérés du disque.",
        "Traces in memory and in freed disk blocks.",
    ),
    "backups_until_rotation": (
        "Les sauvegardes antérieures, jusqu’à la prochaine rotation de la clé maîtresse.",
        "Earlier backups, until the next rotation of the master key.",
    ),
    "database_files_until_rotation": (
        "Les journaux, réplicas et lignes mortes de PostgreSQL, jusqu’à cette même rotation.",
        "PostgreSQL’s logs, replicas and dead rows, until that same rotation.",
    ),
    "old_master_key_copies": (
        "Toute copie de l’ancienne clé maîtresse (fichier, instantané de Vault) : à détruire.",
        "Any copy of the old master key (a file, a Vault snapshot), which the operator must destroy.",
    ),
}
