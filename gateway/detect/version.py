"""The version of all that decides what is hidden, apart from the policy and the trained models."""

# A new value makes the next ingest read every document again, and voids signed assessments. So it changes
# with the results of detecting, rewriting or verifying, and only then. A test pins those results.
RULES_VERSION = "3bb88f87"
