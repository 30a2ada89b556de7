"""The HTTP door: an OpenAI-compatible API, a REST API and a console."""
