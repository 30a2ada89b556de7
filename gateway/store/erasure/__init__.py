"""The store's part in an erasure: the ledger, its replay and the receipts."""
