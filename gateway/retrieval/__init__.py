"""What a question asks for, in words and in time, and what a text offers to it."""
