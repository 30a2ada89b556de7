# Health records: reversible aliases, sealed under the subject's key. The medicine stays.
version: 1
name: hds
reversible: true
entities:
  # Direct identifiers
  PERSON: alias
  BIRTH_DATE: alias
  ADDRESS: alias
  PHONE: alias
  EMAIL: alias
  FR_NIR: alias
  PATIENT_ID: alias
  STAY_ID: alias
  FR_RPPS: alias
  FR_ADELI: alias
  IBAN: alias
  CARD: alias
  PLATE: alias
  IP_ADDRESS: alias
  GPS: alias
  ID_DOCUMENT: alias
  OTHER_ID: alias
  # Quasi-identifiers
  DATE: alias
  AGE: generalise
  LOCATION: alias
  POSTCODE: alias
  HOSPITAL: alias
  ORGANIZATION: alias
  FR_FINESS: alias
  FR_SIREN: alias
  FR_SIRET: alias
  FR_TVA: alias
  URL: alias
  PROFESSION: keep
  NATIONALITY: keep
  DESCRIPTION: keep
