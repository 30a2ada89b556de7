"""The hash-chained log and the signed receipts."""
