"""Learning which of a document's dates is its own."""
