# Contracts, claims and HR files. A company's numbers can name a sole trader, so they count as direct
# identifiers and block an answer. Nationality is hidden because a staff file must not be sorted by it.
version: 1
name: business
extends: hds
entities:
  FR_SIREN: {action: alias, kind: direct}
  FR_SIRET: {action: alias, kind: direct}
  FR_TVA: {action: alias, kind: direct}
  NATIONALITY: alias
  SOLE_ROLE: alias
