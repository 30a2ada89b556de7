# French, then English. A key that is not listed is shown as it is.
verdict:
  pass: [Réussi, Pass]
  fail: [Échec, Fail]
  inconclusive: [Non concluant, Inconclusive]
test:
  residues: [Résidus, Residues]
  isolation: [Individualisation, Isolation]
  linkage: [Corrélation, Linkage]
  inference: [Inférence, Inference]
doubt:
  empty_index: ["L'index est vide.", The index is empty.]
  no_trait: ["Aucun trait autre que le sexe n'a pu être lu.", No trait other than sex could be read.]
  no_tagger: ["La politique ne repère pas les professions.", The policy does not detect professions.]
  no_outside_table: ["Aucune table externe n'a été fournie.", No outside table was supplied.]
  no_common_fact: ["La table n'a rien de comparable aux dossiers.", The table has nothing to compare with the records.]
obstacle:
  broken_log: [Le journal a été altéré., The audit log was altered.]
  not_allowed: ["La politique ne lui permet rien.", The policy allows it nothing.]
  not_assessed: [Aucune évaluation., No assessment.]
  fail: ["L'évaluation a échoué.", The assessment failed.]
  inconclusive: ["L'évaluation n'est pas concluante.", The assessment is inconclusive.]
  expired: ["L'évaluation a expiré.", The assessment has expired.]
  policy: [La politique a changé., The policy has changed.]
  models: [Un modèle a changé., A model has changed.]
  reference: [Le jeu de référence a changé., The reference set has changed.]
  index: ["Le contenu de l'index a changé.", The content of the index has changed.]
  not_signed: [Aucun accord., No sign-off.]
attention:
  broken_log:
    - "Le journal a été altéré : ni ses traces ni les accords qu'il contient ne sont fiables (partie 4)."
    - "The audit log was altered: neither its traces nor the sign-offs in it can be trusted (part 4)."
  residues:
    - Des documents indexés portent encore un identifiant certain. Ils sont à retraiter (partie 4).
    - Some indexed documents still carry a certain identifier. They must be processed again (part 4).
  vectors:
    - "Ce que l'index stocke permet de retrouver une personne mieux que le hasard (partie 3.4)."
    - What the index stores picks a subject out better than chance (part 3.4).
  direct_kept:
    - La politique laisse des identifiants directs en clair (partie 1).
    - The policy leaves some direct identifiers in clear (part 1).
  known_passage:
    - "Qui détient déjà un passage en clair reconnaît le dossier pseudonymisé dont il vient (partie 3.4)."
    - Someone who already holds a clear passage recognises the pseudonymised record that it comes from (part 3.4).
  empty:
    - "L'index est vide : aucun risque n'a pu y être mesuré."
    - "The index is empty: no risk could be measured in it."
  isolation:
    - Des personnes se distinguent par les traits que leur dossier conserve (partie 3.3).
    - Some subjects stand out by the traits that their record keeps (part 3.3).
  inference:
    - Pour certaines personnes, connaître ces traits suffit à apprendre un état sensible (partie 3.3).
    - For some subjects, knowing those traits is enough to learn a sensitive condition (part 3.3).
  not_measured:
    - "Les détecteurs en service n'ont été mesurés sur aucun jeu de référence (partie 2)."
    - The detectors in service have not been measured on any reference set (part 2).
  missed_direct:
    - "Des identifiants directs échappent à la détection sur le jeu de référence : il peut en rester dans l'index (partie 3.1)."
    - "Some direct identifiers escape detection on the reference set: some may remain in the index (part 3.1)."
  not_own_reference:
    - "Les taux de masquage viennent d'un jeu public qui a servi à mettre au point le logiciel : ils sont optimistes, et restent à mesurer sur les documents de l'organisme (partie 2)."
    - "The rates of hiding come from a public set that was used in developing the software: they are optimistic, and remain to be measured on the organisation's documents (part 2)."
  stale_measurement:
    - "La mesure a été faite avec d'autres détecteurs ou une autre politique que ceux en service (partie 2)."
    - The measurement was made with other detectors or another policy than those in service (part 2).
  stale_documents:
    - "Des documents ont été traités avec une autre politique ou d'autres détecteurs (partie 6)."
    - Some documents were processed with another policy or other detectors (part 6).
  held:
    - Des documents attendent une relecture humaine (partie 4).
    - Some documents await a human review (part 4).
  gate_closed:
    - "L'export est bloqué pour au moins un destinataire hors périmètre (partie 5)."
    - Export is blocked for at least one recipient outside the perimeter (part 5).
  transfer:
    - "Un sous-traitant traite des données hors de l'Union européenne (annexe C)."
    - A processor handles data outside the European Union (annex C).
  contract:
    - "Une clause de l'article 28 manque à un contrat de sous-traitance (annexe C)."
    - "A processor's contract lacks a clause of article 28 (annex C)."
  backups:
    - "Des données effacées restent lisibles dans d'éventuelles sauvegardes, jusqu'au retrait des anciennes clés (partie 6)."
    - Erased data stays readable in any backups until the old keys are retired (part 6).
  no_retention:
    - La politique ne fixe aucune durée de conservation des dossiers (partie 1).
    - The policy sets no retention period for records (part 1).
  to_fill:
    - "Rubriques que l'organisme doit encore compléter :"
    - "Items that the organisation has yet to fill in:"
entity:
  PERSON: [Nom ou prénom, Name]
  BIRTH_DATE: [Date de naissance, Birth date]
  ADDRESS: [Adresse, Address]
  PHONE: [Téléphone, Phone]
  EMAIL: [Courriel, E-mail]
  FR_NIR: [NIR, NIR]
  PATIENT_ID: [Numéro de patient, Patient number]
  STAY_ID: [Numéro de séjour, Stay number]
  FR_RPPS: [RPPS, RPPS]
  FR_ADELI: [ADELI, ADELI]
  CARD: [Carte bancaire, Payment card]
  PLATE: [Immatriculation, Number plate]
  IP_ADDRESS: [Adresse IP, IP address]
  GPS: [Position GPS, GPS position]
  ID_DOCUMENT: ["Pièce d'identité", Identity papers]
  OTHER_ID: [Autre numéro, Other number]
  DATE: [Date, Date]
  AGE: [Âge de plus de 89 ans, Age over 89]
  LOCATION: [Lieu, Place]
  POSTCODE: [Code postal, Postcode]
  HOSPITAL: [Établissement, Hospital]
  ORGANIZATION: [Organisation, Organisation]
  FR_FINESS: [FINESS, FINESS]
  FR_SIREN: [SIREN, SIREN]
  FR_SIRET: [SIRET, SIRET]
  FR_TVA: [Numéro de TVA, VAT number]
  PROFESSION: [Profession, Profession]
  NATIONALITY: [Nationalité, Nationality]
  DESCRIPTION: [Description identifiante, Identifying description]
action:
  alias: [Pseudonyme, Alias]
  mask: [Masquage, Masked]
  generalise: [Généralisation, Generalised]
  shift: [Décalage, Shifted]
  keep: [Conservation, Kept]
  block: [Rejet du document, Document refused]
trait:
  age: [Un âge (tranche de 5 ans), An age (5-year band)]
  sex: [Le sexe, The sex]
  profession: [Une profession, A profession]
  place: [Un lieu ou un établissement, A place or an institution]
  nationality: [Une nationalité, A nationality]
  rare_disease: [Une maladie rare, A rare disease]
  description: [Une description identifiante, An identifying description]
  other: [Une autre donnée conservée, Other data that is kept]
attack:
  identity: ["Retrouvées, l'identité étant connue", "Picked out, knowing the identity"]
  passage: ["Retrouvées, un passage étant connu", "Picked out, knowing a passage"]
form:
  clear: [Vecteurs du texte clair, Vectors of clear text]
  pseudonymised: [Vecteurs du texte pseudonymisé, Vectors of pseudonymised text]
  stored: ["Ce que l'index stocke", What the index stores]
origin:
  shipped: ["Livrée avec le logiciel, sur un jeu public utilisé pour sa mise au point", "Shipped with the software, on a public set used in developing it"]
  site: ["Fournie par l'organisme", Supplied by the organisation]
master_key:
  file: [Fichier séparé des données, A file apart from the data]
  vault: [Coffre Vault, Vault]
key_store:
  local: [Base SQLite locale, Local SQLite database]
  server: [Base de données désignée dans la configuration, The database named in the settings]
index:
  local: [Qdrant embarqué, Embedded Qdrant]
  server: [Serveur Qdrant, Qdrant server]
perimeter:
  inside: [dans le périmètre, inside the perimeter]
  outside: [hors périmètre, outside the perimeter]
guard:
  block: [La réponse est bloquée., The answer is blocked.]
  mask: [Il est masqué., It is masked.]
  pass: ["Il passe, et il est compté.", "It passes, and is counted."]
scope:
  subject: [Personne, Subject]
  document: [Document, Document]
  way_back: [Table de correspondance, Way back]
  old_keys: [Anciennes clés, Old keys]
event:
  ask: [Question au modèle, Question to the model]
  check: ["Contrôle d'un texte", Check of a text]
  dossier: ["Dossier d'audit", Audit file]
  erase.dry_run: ["Simulation d'effacement", Preview of an erasure]
  erased subject: ["Effacement d'une personne", Erasure of a subject]
  erased document: ["Effacement d'un document", Erasure of a document]
  erased way_back: ["Effacement d'une table de correspondance", Erasure of a way back]
  erased old_keys: [Retrait des anciennes clés, Retirement of old keys]
  export: ["Droit d'accès", Access request]
  guard.blocked: [Texte bloqué, Text blocked]
  guard.input: [Entrée filtrée, Input filtered]
  guard.output: [Réponse filtrée, Answer filtered]
  hold.place: [Gel juridique, Legal hold]
  hold.release: ["Levée d'un gel juridique", Legal hold lifted]
  ingest: [Document indexé, Document indexed]
  ingest.blocked: [Document refusé, Document refused]
  quarantine: [Document retenu, Document held]
  quarantine.rare: [Cas rare soumis à relecture, Rare case sent to review]
  readmit: [Réadmission, Readmission]
  readmit.request: [Demande de réadmission, Request for readmission]
  reidentify: [Réidentification, Re-identification]
  review.drop: ["Relecture : rejet", "Review: dropped"]
  review.release: ["Relecture : validation", "Review: released"]
  review.show: ["Relecture : consultation", "Review: shown"]
  risk.assess: [Évaluation du risque, Risk assessment]
  risk.export: [Export groupé, Bulk export]
  risk.exported: [Dossier inclus dans un export, Record included in an export]
  risk.refused: [Export refusé, Export refused]
  risk.sign_off: [Accord pour un export, Sign-off]
  risk.vectors: [Texte clair reconstitué pour un essai, Clear text rebuilt for a test]
  search: [Recherche, Search]
  search.cohort: [Recherche sur une cohorte, Cohort search]
  store.backup: [Sauvegarde, Backup]
basis:
  6.1.a: ["Consentement, art. 6(1)(a)", "Consent, art. 6(1)(a)"]
  6.1.b: ["Contrat, art. 6(1)(b)", "Contract, art. 6(1)(b)"]
  6.1.c: ["Obligation légale, art. 6(1)(c)", "Legal obligation, art. 6(1)(c)"]
  6.1.d: ["Intérêts vitaux, art. 6(1)(d)", "Vital interests, art. 6(1)(d)"]
  6.1.e: ["Mission d'intérêt public, art. 6(1)(e)", "Public interest task, art. 6(1)(e)"]
  6.1.f: ["Intérêts légitimes, art. 6(1)(f)", "Legitimate interests, art. 6(1)(f)"]
feared:
  access: [Accès illégitime à des données, Illegitimate access to data]
  modification: [Modification non désirée de données, Unwanted modification of data]
  disappearance: [Disparition de données, Disappearance of data]
feared_short:
  access: [Accès, Access]
  modification: [Modification, Modification]
  disappearance: [Disparition, Disappearance]
answer:
  access:
    - Pseudonymisation, chiffrement, droits, filtrage des réponses, blocage des exports. Le risque restant est mesuré en parties 3 et 5.
    - Pseudonymisation, encryption, permissions, filtered answers, the release gate. Parts 3 and 5 measure the risk that remains.
  modification:
    - "Chiffrement authentifié : une donnée altérée ou déplacée est refusée à la lecture. Journal chaîné et signé."
    - "Authenticated encryption: altered or moved data is refused when read. A chained and signed log."
  disappearance:
    - "Sauvegarde et restauration chiffrées, à planifier par l'organisme. La perte de la clé maîtresse rend tout illisible."
    - Encrypted backup and restore, for the organisation to schedule. Losing the master key makes everything unreadable.
scale:
  1: [Négligeable, Negligible]
  2: [Limitée, Limited]
  3: [Importante, Significant]
  4: [Maximale, Maximum]
zone:
  eu: [Union européenne, European Union]
  eea: ["Hors UE, dans l'EEE", "Outside the EU, in the EEA"]
  third_country: [Transfert hors UE, Transfer outside the EU]
  unknown: [Pays à compléter, Countries to be filled in]
clause:
  instructions: [a) Traitement sur seule instruction documentée, (a) Processing only on documented instructions]
  confidentiality: [b) Confidentialité du personnel, (b) Confidentiality of staff]
  security: ["c) Mesures de sécurité de l'article 32", (c) Security measures of article 32]
  sub_processors: [d) Conditions de la sous-traitance ultérieure, (d) Conditions for sub-processors]
  rights: ["e) Aide à l'exercice des droits", "(e) Help with the subjects' rights"]
  assistance: ["f) Aide pour la sécurité, les violations et l'AIPD", "(f) Help with security, breaches and the DPIA"]
  deletion: [g) Suppression ou restitution en fin de prestation, (g) Deletion or return at the end]
  audits: [h) Information et audits, (h) Information and audits]
