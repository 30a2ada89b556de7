# No way back: only keyed hashes are kept, so that aliases stay stable.
version: 1
name: strict
extends: hds
reversible: false
entities:
  PROFESSION: alias
  NATIONALITY: alias
  DESCRIPTION: alias
  COUNTRY: alias
