"""What a rule does once its pattern has matched: move the ends of the span, or refuse it."""
