"""A LangChain RAG chain, protected by three lines.

LLM_URL=http://127.0.0.1:8000/v1 LLM_MODEL=... python examples/rag_chain.py
"""

import os
import tempfile
from datetime import date

from langchain_core.documents import Document
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_openai import ChatOpenAI

from paravent import Gateway, Subject
from paravent.langchain import GuardedChatModel, ParaventVectorStore

patient = Subject("7730512648", "Odile", "Vasseur", date(1951, 4, 2))
letters = [
    Document("Mme Odile Vasseur, née le 02/04/1951, prend de l'apixaban 5 mg matin et soir."),
    Document("Le Dr Paul Kerbrat a revu Mme Vasseur le 12/03/2024 : la fonction rénale est stable."),
]
prompt = ChatPromptTemplate(
    [("system", "Réponds d'après ces extraits :\n{context}"), ("human", "{question}")]
)
llm = ChatOpenAI(
    base_url=os.environ.get("LLM_URL", "http://127.0.0.1:8000/v1"),
    model=os.environ.get("LLM_MODEL", "local"),
    api_key=os.environ.get("LLM_API_KEY", "unused"),
)


def joined(passages: list[Document]) -> str:
    return "\n".join(passage.page_content for passage in passages)


with tempfile.TemporaryDirectory() as folder, Gateway.open(f"{folder}/data") as gateway:  # 1
    store = ParaventVectorStore(gateway, subject=patient)  # 2
    model = GuardedChatModel(llm, gateway, subject=patient)  # 3

    store.add_documents(letters)
    retrieval = {"context": store.as_retriever() | joined, "question": RunnablePassthrough()}
    chain = retrieval | prompt | model | StrOutputParser()
    for piece in chain.stream("Quel anticoagulant prend Mme Vasseur ?"):
        print(piece, end="", flush=True)
    print()
