"""The policy schema, the shipped policies, and the word lists that layers share."""
