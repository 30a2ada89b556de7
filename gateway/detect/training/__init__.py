"""Making the tagger: generated text, real prose, and the training loops."""
