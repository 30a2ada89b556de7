"""What each class adds to LangChain's own is promised for ever."""

from langchain_core.embeddings import FakeEmbeddings
from langchain_core.language_models import FakeListChatModel

import paravent.langchain as ours
from tests.langchain.doubles import Recorder


def added(instance):
    base = next(kind for kind in type(instance).__mro__ if not kind.__module__.startswith("paravent"))
    inherited = {*dir(base), *getattr(base, "model_fields", ())}
    return {name for name in dir(instance) if not name.startswith("_")} - inherited


def test_the_classes_add_only_what_the_manual_names(gateway):
    store, model = ours.ParaventVectorStore(gateway), ours.GuardedChatModel(Recorder(), gateway)
    assert added(store) == {"key_encoder", "source_id_key", "without_erased"}
    assert added(store.as_retriever()) == {"k", "header", "subject", "filter", "reference", "cohort"}
    assert added(ours.ParaventMiddleware(gateway)) == {"protect", "display"}
    assert added(ours.ParaventTransformer(gateway)) == {"tag"}
    assert added(ours.GuardedEmbeddings(FakeEmbeddings(size=1), gateway)) == set()
    assert added(model) == added(model.with_structured_output({}, method="json_mode")) == set()


def test_langchain_still_has_the_private_hook_that_the_chat_wrapper_forwards():
    assert FakeListChatModel(responses=[])._get_ls_params(stop=["."])["ls_stop"] == ["."]
