"""Reads health messages and documents: CDA, HL7 v2 and FHIR."""
