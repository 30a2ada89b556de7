# French, then English. A key that is not listed is shown as it is.
verdict:
  pass: [Réussi, Pass]
  fail: [Échec, Fail]
  inconclusive: [Non concluant, Inconclusive]
test:
  residues: [Identifiants restants, Residues]
  isolation: [Individualisation, Isolation]
  gaps: [Écarts entre les dates, Gaps]
  linkage: [Corrélation, Linkage]
  inference: [Inférence, Inference]
doubt:
  empty_index: ["L'index est vide.", The index is empty.]
  no_trait: ["Aucune caractéristique autre que le sexe n'a pu être relevée.", No trait other than sex could be read.]
  no_tagger: ["La politique ne repère pas les professions.", The policy does not detect professions.]
  no_outside_table: ["Aucune table de recoupement n'a été fournie.", No outside table was supplied.]
  no_common_fact: ["La table n'a rien de comparable aux dossiers.", The table has nothing to compare with the records.]
  few_in_table: ["La table ne peut concerner qu'une minorité des personnes : elle ne prouve rien.", "The table could hold only a minority of the subjects: it shows nothing."]
column:
  age: [âge, age]
  sex: [sexe, sex]
  birth: [date de naissance, birth date]
  date: [date, date]
  stay: [durée de séjour, length of stay]
  postcode: [code postal, postcode]
  department: [département, department]
  number: [nombre, number]
  text: [texte, text]
period:
  week: [Écarts entre les dates à la semaine près., Gaps between dates to the week.]
  month: [Écarts entre les dates à 30 jours près., Gaps between dates to 30 days.]
  none: [Écarts entre les dates supprimés., Gaps between dates removed.]
role:
  controller: ["Responsable de traitement distinct. L'article 28 ne s'applique pas.", A separate controller. Article 28 does not apply.]
  joint_controller: ["Responsable conjoint du traitement (art. 26)", Joint controller (art. 26)]
obstacle:
  broken_log: [Le journal a été altéré., The audit log was altered.]
  not_allowed: ["La politique n'autorise aucun envoi à ce destinataire.", The policy allows it nothing.]
  not_assessed: ["Aucune évaluation n'a été faite.", No assessment.]
  fail: ["L'évaluation a échoué.", The assessment failed.]
  inconclusive: ["L'évaluation n'est pas concluante.", The assessment is inconclusive.]
  earlier_failure: ["Un échec antérieur n'a pas été levé.", An earlier failure still stands.]
  outdated: ["L'évaluation n'a testé ni les écarts entre les dates ni les âges exacts.", The assessment tested neither gaps nor exact ages.]
  expired: ["L'évaluation a expiré.", The assessment has expired.]
  policy: [La politique a changé., The policy has changed.]
  models: [Un modèle a changé., A model has changed.]
  reference: ["Le jeu de référence ou un fichier fourni pour l'évaluation a changé.", "The reference set, or a file given to the assessment, has changed."]
  index: ["Le contenu de l'index a changé.", The content of the index has changed.]
  not_signed: ["Personne n'a donné son accord.", No sign-off.]
attention:
  broken_log:
    - "Le journal a été altéré : ni ses traces ni les accords qu'il contient ne sont fiables (partie 4)."
    - "The audit log was altered: neither its traces nor the sign-offs in it can be trusted (part 4)."
  overridden:
    - "Un export a été autorisé par dérogation, malgré l'échec d'une évaluation (partie 5.4)."
    - An export was allowed by an override, although an assessment failed (part 5.4).
  standing_failure:
    - "Une évaluation a échoué, et cet échec n'a pas été levé (partie 5.4)."
    - An assessment failed, and that failure still stands (part 5.4).
  unquoted:
    - "Des colonnes de la table d'un destinataire n'ont pas pu être comparées au texte exporté : l'évaluation n'en dit rien (partie 5.3)."
    - "Some columns of a recipient's table could not be compared with the exported text: the assessment says nothing of them (part 5.3)."
  blank_purpose:
    - "Aucune finalité n'est indiquée : la nécessité du traitement ou d'un export ne peut pas être appréciée (parties 1 et 5.3)."
    - "No purpose is stated: the need for the processing or for an export cannot be judged (parts 1 and 5.3)."
  blank_means:
    - "Les moyens de réidentification d'un destinataire ne sont pas indiqués : rien n'établit que l'évaluation en tient compte (partie 5.3)."
    - "A recipient's means of re-identifying are not stated: nothing shows that the assessment reflects them (part 5.3)."
  gaps:
    - "Les écarts entre les dates sont conservés dans l'index, et contribuent à y distinguer des personnes (partie 3.3)."
    - The gaps between dates are kept in the index, and help to single subjects out (part 3.3).
  kept_uncounted:
    - "La politique laisse en clair des données que les taux de masquage ne comptent pas (partie 2)."
    - The policy leaves in clear some data that the rates of hiding do not count (part 2).
  table_unique:
    - "Un tableau généralisé n'atteint pas son seuil lorsque toutes ses colonnes sont réunies (partie 5.5)."
    - A generalised table misses its k when all its columns are taken together (part 5.5).
  residues:
    - Un identifiant direct est resté lisible dans des documents indexés, qui doivent être traités à nouveau (partie 4).
    - Some indexed documents still show a direct identifier. They must be processed again (part 4).
  vectors:
    - "Ce que l'index stocke permet de retrouver une personne mieux que le hasard (partie 3.4)."
    - What the index stores picks a subject out better than chance (part 3.4).
  direct_kept:
    - La politique laisse des identifiants directs en clair (partie 1).
    - The policy leaves some direct identifiers in clear (part 1).
  known_passage:
    - "Une personne qui détient déjà un passage d'origine peut reconnaître le dossier pseudonymisé dont il est tiré (partie 3.4)."
    - Someone who already holds a clear passage recognises the pseudonymised record that it comes from (part 3.4).
  empty:
    - "L'index est vide : aucun risque n'a pu y être mesuré."
    - "The index is empty: no risk could be measured in it."
  isolation:
    - Des personnes se distinguent des autres par les caractéristiques qui subsistent dans leur dossier (partie 3.3).
    - Some subjects stand out by the traits that their record keeps (part 3.3).
  inference:
    - Pour certaines personnes, ces caractéristiques suffisent à déduire une maladie ou une situation sensible (partie 3.3).
    - For some subjects, knowing those traits is enough to learn a sensitive condition (part 3.3).
  not_measured:
    - "Les détecteurs en service n'ont été mesurés sur aucun jeu de référence (partie 2)."
    - The detectors in service have not been measured on any reference set (part 2).
  missed_direct:
    - "Des identifiants directs échappent à la détection sur le jeu de référence : il peut en rester dans l'index (partie 3.1)."
    - "Some direct identifiers escape detection on the reference set: some may remain in the index (part 3.1)."
  not_own_reference:
    - "Les taux viennent du jeu de référence livré avec le logiciel. Ils peuvent être optimistes, et doivent être mesurés sur les documents de l'organisme (partie 2)."
    - "The rates come from the reference set shipped with the software. They may be optimistic, and remain to be measured on the organisation's documents (part 2)."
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
    - "L'export est bloqué pour au moins un destinataire hors périmètre (partie 5.3)."
    - Export is blocked for at least one recipient outside the perimeter (part 5.3).
  transfer:
    - "Un sous-traitant ou un partenaire traite des données hors de l'Espace économique européen (annexe C)."
    - A processor or a partner handles data outside the European Economic Area (annex C).
  contract:
    - "Une clause de l'article 28 manque à un contrat de sous-traitance (annexe C)."
    - "A processor's contract lacks a clause of article 28 (annex C)."
  backups:
    - "Des données effacées restent lisibles dans d'éventuelles sauvegardes, jusqu'à la destruction des anciennes clés (partie 6)."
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
  COUNTRY: [Pays, Country]
  SOLE_ROLE: [Fonction occupée par une seule personne, A role that one person holds]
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
  age: [Un âge, An age]
  sex: [Le sexe, The sex]
  profession: [Une profession, A profession]
  place: [Un lieu ou un établissement, A place or an institution]
  nationality: [Une nationalité, A nationality]
  rare_disease: [Une maladie rare, A rare disease]
  description: [Une description identifiante, An identifying description]
  other: [Une autre donnée conservée, Other data that is kept]
attack:
  identity: ["Dossiers retrouvés à partir de l'identité", "Picked out, knowing the identity"]
  passage: ["Dossiers retrouvés à partir d'un passage", "Picked out, knowing a passage"]
form:
  clear: ["Vecteurs du texte d'origine", Vectors of clear text]
  pseudonymised: [Vecteurs du texte pseudonymisé, Vectors of pseudonymised text]
  stored: ["Ce que l'index stocke", What the index stores]
origin:
  shipped: ["Livrée avec le logiciel ; elle ne porte pas sur les documents de l'organisme", "Shipped with the software, and not made on the organisation's documents"]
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
  pass: ["Il est transmis, et compté au journal.", "It passes, and is counted."]
scope:
  subject: [Personne, Subject]
  document: [Document, Document]
  mentions: [Mentions dans les dossiers de tiers, Mentions in other records]
  way_back: [Table de correspondance, Way back]
  old_keys: [Anciennes clés, Old keys]
event:
  ask: [Question au modèle, Question to the model]
  check: ["Contrôle d'un texte", Check of a text]
  dossier: ["Dossier d'audit", Audit file]
  erase.dry_run: ["Simulation d'effacement", Preview of an erasure]
  erased subject: ["Effacement d'une personne", Erasure of a subject]
  erased document: ["Effacement d'un document", Erasure of a document]
  erased mentions: ["Effacement de mentions dans les dossiers de tiers", Erasure of mentions]
  erased way_back: ["Effacement d'une table de correspondance", Erasure of a way back]
  erased old_keys: [Destruction des anciennes clés, Retirement of old keys]
  export: ["Droit d'accès", Access request]
  guard.blocked: [Texte bloqué, Text blocked]
  guard.input: [Entrée filtrée, Input filtered]
  guard.output: [Réponse filtrée, Answer filtered]
  hold.place: [Mesure de conservation, Legal hold]
  hold.release: ["Levée d'une mesure de conservation", Legal hold lifted]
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
  risk.vectors: ["Texte d'origine reconstitué pour un essai", Clear text rebuilt for a test]
  search: [Recherche, Search]
  search.cohort: [Recherche sur une cohorte, Cohort search]
  store.backup: [Sauvegarde, Backup]
  store.refresh: [Nouveau traitement de la base, Refresh of the store]
  store.reindex: [Réindexation, Reindexing]
  anonymize: ["Pseudonymisation d'un texte", Text pseudonymised]
  audit.export: [Export du journal, Audit log exported]
  copy: [Copie pseudonymisée, Pseudonymised copy]
  import.delete: ["Suppression à la source d'un import", Source of an import deleted]
  interrupted: [Opération interrompue, Operation interrupted]
  receipt.issue: ["Délivrance d'une attestation d'effacement", Receipt issued]
  refresh.blocked: [Nouveau traitement refusé, Refresh refused]
  reidentify.citations: [Réidentification des passages cités, Citations re-identified]
  reidentify.listing: ["Réidentification d'une liste de documents", List of documents re-identified]
  transform: ["Pseudonymisation d'un document non indexé", "Document pseudonymised, not indexed"]
  delete: [Document supprimé, Document deleted]
  document.move_in: ["Document reçu d'un autre dossier", Document moved in]
  document.move_out: [Document déplacé vers un autre dossier, Document moved out]
  emergency.open: ["Ouverture d'un accès d'urgence", Emergency access opened]
  emergency.use: ["Consultation en accès d'urgence", Emergency access used]
  emergency.refused: ["Accès d'urgence refusé", Emergency access refused]
  fetch: [Document consulté, Document read]
  import: [Document importé, Document imported]
  ingest.replaced: [Document remplacé, Document replaced]
  key.create: ["Création d'une clé d'accès", Key created]
  key.revoke: ["Révocation d'une clé d'accès", Key revoked]
  refresh: [Document traité à nouveau, Document refreshed]
  risk.generalised: ["Dossier généralisé en vue d'un export", Record generalised for an export]
  risk.table: [Tableau généralisé, Table generalised]
  subject.correct: ["Correction d'une identité", Identity corrected]
  subject.find: ["Recherche d'une personne", Subject looked for]
  subject.merge: [Fusion de deux dossiers, Records merged]
  subject.restrict: [Limitation du traitement, Record restricted]
  subject.show: ["Consultation d'une identité", Identity shown]
  subject.units: ["Changement d'équipe de soins", Care team changed]
  subject.unrestrict: ["Levée d'une limitation", Restriction lifted]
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
    - "Sauvegarde et restauration chiffrées, à planifier par l'organisme. La perte de la clé principale rend tout illisible."
    - Encrypted backup and restore, for the organisation to schedule. Losing the master key makes everything unreadable.
scale:
  1: [Négligeable, Negligible]
  2: [Limitée, Limited]
  3: [Importante, Significant]
  4: [Maximale, Maximum]
zone:
  eu: ["Union européenne : pas de transfert", "European Union: no transfer"]
  eea: ["Espace économique européen : pas de transfert", "In the EEA: no transfer"]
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
