"""A patient asks to be erased from an index that LangChain's `index()` refreshes every night.

python examples/erasure_request.py
"""

import tempfile

from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, index

from paravent import Gateway, ParaventError
from paravent.langchain import ParaventVectorStore

QUESTION = "Quel anticoagulant prend Mme Vasseur ?"
source = [
    Document(
        "Mme Odile Vasseur prend de l'apixaban 5 mg matin et soir.",
        metadata={"source": "vasseur.txt", "subject_id": "7730512648", "family_name": "Vasseur"},
    ),
    Document(
        "M. Marcel Trouillard prend de la warfarine.",
        metadata={"source": "trouillard.txt", "subject_id": "5519047732", "family_name": "Trouillard"},
    ),
]

with tempfile.TemporaryDirectory() as folder, Gateway.open(f"{folder}/data") as gateway:
    store, manager = ParaventVectorStore(gateway), InMemoryRecordManager("letters")

    def refresh() -> None:
        keys = {"key_encoder": store.key_encoder, "source_id_key": store.source_id_key}
        print("Indexed:", index(store.without_erased(source), manager, store, cleanup="full", **keys))

    refresh()
    print("Before:", store.similarity_search(QUESTION)[0].page_content)

    receipt = gateway.erase("7730512648", reason="art. 17")
    print("Receipt:", receipt.id)

    refresh()  # The source still lists her. She stays erased, and her key leaves the record manager.
    try:
        store.similarity_search(QUESTION)
    except ParaventError as refusal:
        print("After:", refusal)
    print("The other patient:", store.similarity_search("Que prend M. Trouillard ?")[0].page_content)
