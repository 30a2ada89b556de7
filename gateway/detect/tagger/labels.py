"""The classes that a tagger tells apart."""

OUTSIDE = "O"
IDENTIFIERS = (
    "PERSON",
    "BIRTH_DATE",
    "ADDRESS",
    "PHONE",
    "EMAIL",
    "FR_NIR",
    "OTHER_ID",
    "DATE",
    "AGE",
    "LOCATION",
    "POSTCODE",
    "HOSPITAL",
    "ORGANIZATION",
    "URL",
)
# Some policies keep these, so they are decided apart and can never cover up an identifier.
TRAITS = ("PROFESSION", "NATIONALITY", "DESCRIPTION")
CLASSES = (OUTSIDE, *IDENTIFIERS, *TRAITS)

# What corpora, Paravent's rules and other people's models call the same classes.
_OTHER_NAMES = {
    "PERSON": "PER PERS NAME NOM PRENOM FIRSTNAME LASTNAME GIVENNAME SURNAME PATIENT DOCTOR STAFF",
    "BIRTH_DATE": "DATE_NAISSANCE DATEOFBIRTH DOB",
    "ADDRESS": "ADRESSE STREET",
    "PHONE": "TEL TELEPHONE FAX",
    "EMAIL": "MAIL",
    "FR_NIR": "NIR SECU",
    "OTHER_ID": "ID PATIENT_ID STAY_ID IPP NDA IBAN CARD PLATE IP_ADDRESS GPS ID_DOCUMENT "
    "FR_RPPS FR_ADELI FR_FINESS FR_SIREN FR_SIRET FR_TVA",
    "LOCATION": "LOC GPE FAC CITY VILLE COUNTRY STATE",
    "POSTCODE": "ZIP ZIPCODE",
    "HOSPITAL": "HOPITAL HOSP",
    "ORGANIZATION": "ORG ORGANISATION",
    "NATIONALITY": "NORP",
    "DESCRIPTION": "OTHER SOLE_ROLE",
}
CLASS_OF = {name: name for name in CLASSES[1:]} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split()
}
