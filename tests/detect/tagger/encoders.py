"""A real but tiny, untrained BERT that reads letter by letter."""

import string


def write_tiny_encoder(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_letters + string.digits + string.punctuation + "éèà"
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    BertTokenizer(
        vocab={entry: index for index, entry in enumerate(entries)}, do_lower_case=False
    ).save_pretrained(folder)
    sizes = {"hidden_size": 256, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(entries), max_position_embeddings=64, **sizes)).save_pretrained(
        folder
    )
    return str(folder)
