"""What a document says of itself: its day, its type, its sections and its subject's sex."""
