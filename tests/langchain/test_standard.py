"""LangChain's own suites."""

import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests, VectorStoreIntegrationTests
from langchain_tests.unit_tests import ChatModelUnitTests

from paravent.langchain import GuardedChatModel, ParaventVectorStore
from paravent.langchain.retriever import ParaventRetriever
from tests.langchain.doubles import Recorder


class TestVectorStore(VectorStoreIntegrationTests):
    @pytest.fixture
    def vectorstore(self, gateway, patient):
        return ParaventVectorStore(gateway, subject=patient)


class TestRetriever(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _store(self, gateway, patient):
        self.store = ParaventVectorStore(gateway, subject=patient)
        self.store.add_texts(["Apixaban 5 mg.", "Fracture du poignet.", "Asthme ancien.", "Pas d'allergie."])

    @property
    def retriever_constructor(self):
        return ParaventRetriever

    @property
    def retriever_constructor_params(self):
        return {"vectorstore": self.store}

    @property
    def retriever_query_example(self):
        return "Quel anticoagulant ?"


@pytest.mark.filterwarnings("ignore:Set .* on the wrapped model")
class TestChatModel(ChatModelUnitTests):
    @pytest.fixture(autouse=True)
    def _gateway(self, gateway):
        self.gateway = gateway

    @property
    def chat_model_class(self):
        return GuardedChatModel

    @property
    def chat_model_params(self):
        return {"model": Recorder(), "gateway": self.gateway}

    @property
    def init_from_env_params(self):
        return {"LC_OUTPUT_VERSION": "v1"}, self.chat_model_params, {"output_version": "v1"}
