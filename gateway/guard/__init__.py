"""Prompts, answers, tool calls and streams. It knows neither LangChain nor HTTP."""
