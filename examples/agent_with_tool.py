"""An agent sends a text message to a number that its model never sees. The model must support tools.

LLM_URL=http://127.0.0.1:8000/v1 LLM_MODEL=... python examples/agent_with_tool.py
"""

import os
import tempfile
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.tools import create_retriever_tool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from paravent import Gateway, Subject
from paravent.langchain import ParaventMiddleware, ParaventVectorStore

POLICY = """
extends: hds
guard:
  real_value_tools: [send_sms]
"""

patient = Subject("7730512648", "Odile", "Vasseur")
llm = ChatOpenAI(
    base_url=os.environ.get("LLM_URL", "http://127.0.0.1:8000/v1"),
    model=os.environ.get("LLM_MODEL", "local"),
    api_key=os.environ.get("LLM_API_KEY", "unused"),
)


@tool
def send_sms(number: str, message: str) -> str:
    """Envoie un SMS. Le numéro peut être un pseudonyme entre crochets."""
    print(f"SMS to {number}: {message}")
    return f"Envoyé au {number}."


with tempfile.TemporaryDirectory() as folder:
    policy = Path(folder, "site.yaml")
    policy.write_text(POLICY, encoding="utf-8")
    with Gateway.open(Path(folder, "data"), policy) as gateway:
        store = ParaventVectorStore(gateway, subject=patient)
        store.add_documents(
            [Document("Mme Vasseur (tél. 06 39 98 41 07) doit venir à jeun à sa prise de sang.")]
        )
        read_record = create_retriever_tool(store.as_retriever(), "read_record", "Cherche dans le dossier.")

        paravent = ParaventMiddleware(gateway, subject=patient)
        agent = create_agent(
            llm, [read_record, send_sms], middleware=[paravent], checkpointer=InMemorySaver()
        )
        # Protected before the agent starts, so that the checkpoint holds no name either.
        request = paravent.protect("Rappelle par SMS à Mme Vasseur les consignes de sa prise de sang.")
        result = agent.invoke({"messages": request}, {"configurable": {"thread_id": "1"}})
        print(result["messages"][-1].text)
