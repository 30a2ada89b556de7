import pytest

from tests.detect.sentences import detector, read

NAMES = [
    "Revu par le Dr [LE GOFF](PERSON) pour une maladie de Parkinson.",
    "Vu avec le Dr [d'Argenlieu](PERSON) et Mme [van der Meersch](PERSON) pour une embolie.",
    "Courrier dicté par le Pr [Ben Slimane](PERSON), relu par [A.-L. Fabre](PERSON).",
    "mme [da silva](PERSON) a chuté cette nuit, dr [roux](PERSON) prévenu",
    "Nom : [KERMAREC](PERSON) Prénom : [Yuna](PERSON) Nom de naissance : [KOWALCZYK](PERSON)",
    "[NGUYEN Thi Lan](PERSON), 43 ans, consulte pour une toux.",
    "Sa fille [Soizic](PERSON) est rassurée.",
    "Née [Lemoine](PERSON), épouse [Garcia](PERSON), veuve [Huet](PERSON).",
    "Mme [B.](PERSON), 54 ans, sort demain.",
    "Cabinet des Drs [Abgrall](PERSON), [Roux](PERSON) et [Sahraoui](PERSON).",
    "Pneumologues : [T. Kervella](PERSON), [M. Ouedraogo](PERSON), [Y. Gourmelon](PERSON)",
    "Monsieur [L E F E V R E](PERSON), créatinine 110",
    "Mme [DUP0NT Hé1ène](PERSON) sort.",
    "Dr\n[Camille\nRouault](PERSON) a prescrit du Bactrim.",
    "Réf. : [PB/cl](PERSON), tapé par [mg](PERSON).",
    "Le Dr [Tanguy](PERSON) opère. [Tanguy](PERSON) reverra la cicatrice ; compte [etanguy](PERSON).",
    "Mme [Horton](PERSON) a une maladie de Horton.",
    "Prévenir [Meunier](PERSON), puis en parler à [Renard](PERSON) ; les époux [Gros](PERSON) attendent.",
    "Chirurgiens : [ROUGE](PERSON) / [VERT](PERSON). Instrumentiste : [Cerise](PERSON).",
    "vient avec sa belle fille [claire](PERSON), bébé rose, urines claires",
    "sexe f prenom [rose](PERSON)",
    "transfert de [lecoq henri](PERSON) ce soir, merci de prévenir [odette](PERSON)",
    "ch 5 [mouton](PERSON) : à jeun\n[lecornu](PERSON) ch 6 a vomi\ninstallé ch 7, foley ch 16",
]
CONTACTS = [
    "Tél [06.39.98.12.45](PHONE) / [02-61-91-00-12](PHONE) / [+32 470 12 34 56](PHONE)",
    "Joignable au [+33 (0)6 39 98 12 45](PHONE) ou au poste [41 23](PHONE).",
    "Rappeler le [06 39 98\n12 45](PHONE) ou le [O6 39 98 l2 45](PHONE).",
    "Son numéro c'est le [zéro un quatre-vingt-dix-neuf zéro zéro douze treize](PHONE), merci.",
    "Commandé chez [pharmacie.example](URL).",
    "Ligne ouverte : [06 39 98 12 45](PHONE) 24h/24.",
    "Fille : [06 08 11 09 07](PHONE). Dr [Lam](PERSON) [06 07 09 08 11](PHONE).",
    "Ligne du service [06 08 11 09 07](PHONE)",
    "Nycturie [06 01 02 03 04](PHONE), mictions [06 39 98 12 45](PHONE).",
    "Call [(555) 010-4477](PHONE).",
    "Écrire à [marie_l@exemple.org](EMAIL).\nCordialement",
    "[j.dupont (at) exemple.fr](EMAIL) ; [p.durand @ exemple . fr](EMAIL)",
    "Noter [jean tiret paul point martin arobase exemple point fr](EMAIL) pour l'INR",
    "Depuis [2001:db8::8a2e:370:7334](IP_ADDRESS) et [192.0.2.14](IP_ADDRESS).",
    "Position [48.85661, 2.35222](GPS), voir [https://carte.example/p?id=12](URL).",
]
NUMBERS = [
    "Relevé [1 85 05 78 006 084 36](FR_NIR), puis [185052B006084](FR_NIR).",
    "Clé fausse : [1 85 05 78 006 084 99](FR_NIR).",
    "[2 4 8 1 1 9 9 3 5 0 1 2 3](FR_NIR)",
    "IPP=[000123456](PATIENT_ID) NDA n° [24-0012345](STAY_ID)",
    "N° RPPS : [1 010 773 052 4](FR_RPPS) - ADELI [759312345](FR_ADELI) - FINESS [2A0000014](FR_FINESS)",
    "SIRET [123 456 782 00010](FR_SIRET), TVA [FR11123456782](FR_TVA)"
    ", RCS [Brest](LOCATION) [123 456 782](FR_SIREN)",
    "Virement sur [FR76 3000 6000 0112 3456 7890 189](IBAN) de 1 250 000 euros.",
    "Carte [4111 1111 1111 1111](CARD), véhicule [AB-123-CD](PLATE), passeport [19AB12345](ID_DOCUMENT).",
    "Stimulateur n° de série [PJN482913H](OTHER_ID), contrat n°[AUTO-2021/45871](OTHER_ID).",
    "Étiquette [8001234567](OTHER_ID) collée.",
]
DATES = [
    "Opérée à [Pâques 2019](DATE) d'une hernie.",
    "TA 13/8 le [3 janv. 24](DATE), Kardégic 75 1/j.",
    "Hospitalisé du [28/02](DATE) au [03/03/24](DATE), revu [jeudi 4 avril](DATE) à 14h30.",
    "[3/4](DATE) nuit : calme, revient [samedi 12](DATE).",
    "Séjour du [3](DATE) au [7 mars 2024](DATE).",
    "[05mars2019](DATE), [2019.03.05](DATE), [5 III 2019](DATE), [05 / 03 / 19](DATE), [20190305](DATE)",
    "Appendicectomie en [1987](DATE), rechute en [03/2019](DATE), contrôle [mi-octobre](DATE).",
    "Née le [premier janvier deux mille un](BIRTH_DATE), revue le [trente et un mai](DATE).",
    "DDN [l4/O7/l952](BIRTH_DATE), soit le [14 juillet 1952](BIRTH_DATE).",
    "Greffée en [97](DATE), revue le [6](DATE), puis [lun. 3 juin](DATE) ; revue le 3e jour, lame en 75.",
    "Seen on [Jan 5, 2023](DATE) and on the [3rd of March](DATE).",
    "Patient de [93 ans](AGE), sa femme a [quatre-vingt-onze ans](AGE), son frère 89 ans.",
]
PLACES = [
    "[12 bis rue du 8 Mai 1945, appt 3](ADDRESS), [56400](POSTCODE) [Auray](LOCATION).",
    "adresse [8 chemin du bois joli](ADDRESS) [44300](POSTCODE) [nantes](LOCATION)",
    "[12 rue des\nAcacias](ADDRESS) [69003](POSTCODE)\n[Lyon Cedex 3](LOCATION)",
    "[Loudéac](LOCATION), le [3 mars 2024](DATE)",
    "Elle vit à [Trémargat](LOCATION) ([22110](POSTCODE)).",
    "Transféré du [CH de Lannion](HOSPITAL) vers l'Hôpital [Georges Pompidou](HOSPITAL).",
    "Il habite à [Guer](LOCATION) ([56](POSTCODE)).",
    "Il travaille chez [Kerbois](ORGANIZATION) ; la [SARL Batipro](ORGANIZATION) conteste.",
]
MARKUP = [
    '{"lastName":"[Zhang](PERSON)","birthDate":"[1990-02-03](BIRTH_DATE)","motif":"Asthme"}',
    "<nom>[KERMAREC](PERSON)</nom><ddn>[19900203](BIRTH_DATE)</ddn><motif>Asthme</motif>",
    "<p>Dr <b>[Lam](PERSON)</b></p><p>Ostéoporose</p>",
    "<tr><th>Nom</th><th>Soin</th></tr><tr><td>[Okoro](PERSON)</td><td>Eliquis</td></tr>",
    "nom;ipp;diagnostic\n[petit](PERSON);[4521](PATIENT_ID);BPCO\n[Kaya](PERSON);[4522](PATIENT_ID);HTA",
    "PID|1||[4521](PATIENT_ID)^^^H^PI||[KAYA](PERSON)^[EMRE](PERSON)||[19710405](BIRTH_DATE)|M",
    "Dr [Lam](PERSON) et Mme [Le\u200bmoi\u0301ne](PERSON), tél\u00a0[０６３９９８１２４５](PHONE)",
]
MEDICINE = [
    "Fracture de Pouteau-Colles, signe de Tinel, sonde de Foley, critères de Rome IV, score de Lille.",
    "Son Crohn est calme, Lasègue négatif, Glasgow 15, syndrome de Claude Bernard-Horner.",
    "pT2N1M0, JAK2 V617F, rs1801133, NM_000059.3:c.5946del, I21.4, HHFA016, CIP 3400935955838.",
    "Plaquettes 245000, leucocytes à 13 000 GB/mm3, charge virale 1250000 copies/mL, CPK à 2015.",
    "Insuline 12-10-14 UI, Lévothyrox 1-0-0, Stalevo 100/25/200, 1/2 cp, fracture au 1/3 distal.",
    "AV 08/10, MMSE 24/30, EVA 07/10, Apgar 10/10/10, poids 1950 g, SpO2 95 %, 102 kg.",
    "Le Docteur recommande un stent, lot 3041872. Hépatite B. Guérison complète.",
    "Mictions par nuit : 04 02 03 05 02. Seuils 05 15 20 40 65 dB.",
    "Porteuse d'un Gilbert, vis de Herbert, bas Sigvaris.",
    "Na 138 140 141 139 137",
    "08:30 06 6246 77 36 96 0 3 341 0 2 381 112",
    "Madame, Monsieur, M. tuberculosis et E. coli sont absents. Taille 1,72 m. Poids stable.",
    "Le docteur pense à une pneumonie. Examen clinique : Abdomen souple. Hôpital de jour prévu.",
    "Mise en place de 2 voies, selon les recommandations ESC 2020, pendant sept jours.",
]


@pytest.mark.parametrize("sentence", NAMES + CONTACTS + NUMBERS + DATES + PLACES + MARKUP + MEDICINE)
def test_hides_the_marked_spans_and_nothing_else(sentence):
    assert read(sentence) == sentence


@pytest.mark.parametrize("sentence", [
    "Il est [boulanger](PROFESSION), sa femme est [infirmière libérale](PROFESSION) ; l'infirmière passe.",
    "Patiente [sénégalaise](NATIONALITY), marche avec deux cannes anglaises.",
    "C'est [la seule libraire du canton](DESCRIPTION), suivie pour un asthme.",
    "Il est le [fils du maire de la commune](DESCRIPTION) et a un diabète.",
    "Dépression. [Elle a été témoin dans le procès du laboratoire](DESCRIPTION).",
    "Asthme ancien. [Son accident a été raconté dans la presse locale](DESCRIPTION). Sous Ventoline.",
    "Phobie depuis [le déraillement du train](DESCRIPTION).",
    "Il souffre de cauchemars depuis [le braquage de sa banque](DESCRIPTION).",
    "[Elle a publié un récit de voyage](DESCRIPTION) et consulte pour une migraine.",
    "- [A fait dix ans de prison](DESCRIPTION)\n- Hépatite C guérie",
    "Asthme ancien\n[Naufrage de son voilier](DESCRIPTION)\nSous Ventoline",
    "C'est la [belle-fille du préfet](DESCRIPTION), sans idées d'homicide.",
])  # fmt: skip
def test_strict_also_hides_what_singles_a_person_out(sentence):
    assert read(sentence, detector("strict")) == sentence
    assert "](" not in read(sentence)


@pytest.mark.parametrize("text", [
    "Mme [PERSONNE_001] Présente une toux.",
    "Dr [REDACT] Kardégic le [DATE_0000002 J+14] 12 fois, patiente de [plus de 89 ans].",
    "Nom : [PERSONNE_001] Diabétique, IPP [IPP_001] 150 mg",
])  # fmt: skip
def test_a_rule_stops_at_an_alias(text):
    assert detector().find(text) == []


def test_an_identifier_dressed_as_an_alias_is_still_found():
    assert [finding.entity for finding in detector().find("[NIR_185057800608436]")] == ["FR_NIR"]
