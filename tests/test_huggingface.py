"""The Hugging Face teacher, against transformers itself: on distilgpt2, and on tiny models."""

import json
import math
import random
import subprocess
import sys

import nerode
import pytest

MODEL = "distilbert/distilgpt2"
DATES = "2011-03-14\n2009-11-02\n2015-07-23\n2010-01-30\n"


@pytest.fixture(scope="module")
def torch(module):
    torch = module("torch")
    torch.set_num_threads(1)
    return torch


@pytest.fixture(scope="module")
def transformers(module, torch):
    return module("transformers")


@pytest.fixture(scope="module")
def gpt2(transformers):
    """The model and its tokenizer."""
    loaders = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
    return [loader.from_pretrained(MODEL) for loader in loaders]


@pytest.fixture(scope="module")
def teacher(gpt2):
    from nerode.huggingface import HuggingFaceTeacher

    return lambda prompt: HuggingFaceTeacher(gpt2[0], prompt, tokenizer=gpt2[1])


@pytest.fixture(scope="module")
def truncated(torch, transformers, gpt2):
    """The next token's probabilities by id, as transformers' own processors leave them."""
    warpers = {
        "temperature": transformers.TemperatureLogitsWarper,
        "top_k": transformers.TopKLogitsWarper,
        "top_p": transformers.TopPLogitsWarper,
        "min_p": transformers.MinPLogitsWarper,
    }

    def probabilities(ids, **options):
        with torch.inference_mode():
            scores = gpt2[0](torch.tensor([ids]), logits_to_keep=1).logits[:, -1].double()
        for name in (name for name in warpers if name in options):
            scores = warpers[name](options[name])(None, scores)
        return scores[0].softmax(-1)

    return probabilities


@pytest.mark.parametrize(
    "options",
    [
        {"top_k": 40},
        {"top_p": 0.9},
        {"min_p": 0.02},
        {"top_p": 0.8, "temperature": 1.3},
        {"top_p": 0.95, "min_p": 0.01},
        {"top_k": 50, "top_p": 0.7, "min_p": 0.1, "temperature": 0.7},
    ],
)
def test_truncation_is_that_of_transformers(teacher, truncated, gpt2, tmp_path, options):
    for index, prompt in enumerate(["The weather in the", "That is the end.\n"]):
        cache = tmp_path / f"{index}.jsonl"
        nerode.extract(teacher(prompt), max_queries=1, cache=cache, **options)
        answer = json.loads(cache.read_text().splitlines()[1])
        wanted = truncated(gpt2[1].encode(prompt), **options).tolist()
        assert answer["end"] == pytest.approx(wanted.pop(gpt2[1].eos_token_id), rel=1e-3)
        texts = {gpt2[1].decode([token]): p for token, p in enumerate(wanted) if p}
        assert len(answer["next"]) == sum(p > 0 for p in wanted)
        ours = {name: p for name, p in answer["next"] if "<#" not in name}
        assert ours == pytest.approx(
            {t: p for t, p in texts.items() if "\ufffd" not in t}, rel=1e-3
        )


def test_impossible_dates_are_found_with_their_true_probabilities(teacher, truncated, gpt2):
    prompt, tokenizer = DATES + "2012-02", gpt2[1]
    found = nerode.audit(teacher(prompt), spec=r"-(0[1-9]|[12]\d)", min_p=0.05, stop="\n")
    assert {"-00", "-30", "-31"} <= {violation["text"] for violation in found.violations}
    assert found.exhaustive and 0.01 < found.lower_bound == found.upper_bound < 0.5
    for violation in [v for v in found.violations if v["text"] in ("-00", "-30", "-31")]:
        ids, log_prob = tokenizer.encode(prompt), 0.0
        for symbol in [*violation["symbols"], "\n"]:
            [token] = tokenizer.encode(symbol)
            log_prob += math.log(truncated(ids, min_p=0.05)[token])
            ids.append(token)
        assert violation["log_prob"] == pytest.approx(log_prob, abs=1e-3)


def test_tokens_keep_their_bytes(teacher, gpt2):
    text, model = " naïve 語 🙂 , don't\n", teacher("")
    spelled = model.token_bytes()
    assert b"".join(spelled[token] for token in model.encode(text)) == text.encode()


def test_spaces_and_bytes_of_a_sentencepiece_vocabulary(transformers):
    from nerode.huggingface import HuggingFaceTeacher

    pieces = ["<unk>", "<s>", "</s>", "<0xC3>", "▁", "a", "▁a"]
    vocabulary = {piece: token for token, piece in enumerate(pieces)}
    tokenizer = transformers.LlamaTokenizer(vocab=vocabulary, merges=[("▁", "a")])
    model = HuggingFaceTeacher(tiny(transformers, "llama", vocab_size=8), tokenizer=tokenizer)
    assert model.token_bytes()[3:] == [b"\xc3", b" ", b"a", b" a", b""]


def test_texts_are_labelled_and_a_cache_refuses_another_prompt(teacher, tmp_path):
    options = {"top_k": 2, "stop": "\n", "max_queries": 40, "cache": tmp_path / "cache.jsonl"}
    saved, prompt = tmp_path / "labelled.jsonl", "one two three\n" * 4
    strings = ["one two three", "one zebra"]
    dfa = nerode.extract(teacher(prompt), strings=strings, save_examples=saved, **options)
    good, bad, *_ = map(json.loads, saved.read_text().splitlines())
    assert good["symbols"] == ["one", " two", " three"] and dfa.accepts(good["symbols"])
    assert (good["accept"][-1], bad["accept"][-1]) == (True, False)
    with pytest.raises(ValueError, match="another prompt"):
        nerode.extract(teacher("four\n"), **options)


def tiny(transformers, kind, **settings):
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 50}
    shape |= {"intermediate_size": 32, "num_key_value_heads": 2, "initializer_range": 0.3}
    ends = {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 0}
    config = transformers.AutoConfig.for_model(kind, **(shape | ends | settings))
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.mark.parametrize(
    ("kind", "settings", "is_fast"),
    [
        ("gpt2", {}, True),
        ("llama", {}, True),
        ("mistral", {"sliding_window": 8}, True),
        ("bloom", {}, False),
        ("mamba", {}, False),
    ],
)
@pytest.mark.parametrize("prompt", [[1], [1, 7, 9]])
def test_reused_keys_give_the_models_own_logits(
    torch, transformers, monkeypatch, kind, settings, is_fast, prompt
):
    from nerode import _decoding

    # So little room that passes are split, and keys forgotten.
    monkeypatch.setattr(_decoding, "_CACHE_BYTES", 0)
    monkeypatch.setattr(_decoding, "_PASS_TOKENS", 16)
    torch.manual_seed(0)
    model, rng, known = tiny(transformers, kind, **settings), random.Random(0), [()]
    decoder = _decoding.Decoder(model, prompt)
    assert decoder.reuses_cache == is_fast
    for _ in range(9):
        batch = [(*rng.choice(known[-12:]), rng.randrange(50)) for _ in range(8)]
        with torch.inference_mode():
            wanted = [model(torch.tensor([[*prompt, *ids]])).logits[0, -1] for ids in batch]
        assert torch.allclose(decoder.logits(batch), torch.stack(wanted), atol=1e-3)
        known += batch


def test_a_models_own_code_is_not_run_unasked(transformers, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    command = [sys.executable, "-m", "nerode", "extract", "--model", tmp_path, "--top-k", "2"]
    done = subprocess.run(command, input="y\n", capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "--trust-remote-code" in done.stderr
    assert not (tmp_path / "ran").exists()
    with pytest.raises(OSError, match="hf download"):
        nerode.extract(model=tmp_path / "missing", top_k=2)


def letters(transformers, **settings):
    vocabulary = {piece: token for token, piece in enumerate(["<unk>", "<s>", "</s>", *"▁abcd"])}
    return transformers.LlamaTokenizer(vocab=vocabulary, merges=[], **settings)


@pytest.mark.parametrize(
    ("saved", "given"),
    [
        ({"temperature": 1.7, "top_k": 3, "repetition_penalty": 1.6}, {"top_p": 0.9}),
        ({"top_k": 2, "no_repeat_ngram_size": 2, "min_new_tokens": 2}, {"top_k": 0, "min_p": 0.2}),
        ({"suppress_tokens": [5], "begin_suppress_tokens": [6], "min_length": 4}, {"top_k": 3}),
        ({"bad_words_ids": [[4, 6]], "sequence_bias": [[[7], 2.0]]}, {"top_k": 4}),
        ({"eos_token_id": [2, 6]}, {"top_k": 5}),
    ],
)
def test_answers_are_those_of_generate_under_saved_settings(
    torch, transformers, tmp_path, saved, given
):
    from nerode.huggingface import HuggingFaceTeacher

    torch.manual_seed(0)
    model, tokenizer = tiny(transformers, "llama", vocab_size=8), letters(transformers)
    model.generation_config.update(do_sample=True, **saved)
    teacher, cache = HuggingFaceTeacher(model, "ab", tokenizer=tokenizer), tmp_path / "cache"
    nerode.audit(teacher, "(?s).*", max_length=3, max_queries=1000, cache=cache, **given)
    names, ends = [text.decode() for text in teacher.token_bytes()], teacher.end_ids()
    entries = map(json.loads, cache.read_text().splitlines()[1:])
    answers = {tuple(entry["prefix"]): entry for entry in entries}
    prompt = torch.tensor([tokenizer.encode("ab")] * 30)
    drawn = model.generate(
        prompt, max_new_tokens=4, output_scores=True, return_dict_in_generate=True, **given
    )
    for row, tokens in enumerate(drawn.sequences[:, prompt.shape[1] :].tolist()):
        for step, token in enumerate(tokens):
            wanted = drawn.scores[step][row].softmax(-1).tolist()
            answer = answers[tuple(names[earlier] for earlier in tokens[:step])]
            next_ = {names[token]: p for token, p in enumerate(wanted) if p and token not in ends}
            assert dict(answer["next"]) == pytest.approx(next_, rel=1e-3)
            assert answer["end"] == pytest.approx(sum(wanted[end] for end in ends), rel=1e-3)
            if token in ends:
                break


def test_a_chat_prompt_has_the_tokens_that_the_template_gives(torch, transformers):
    from nerode.huggingface import HuggingFaceTeacher

    template = "<s>c{{ messages[0].content }}</s>{% if add_generation_prompt %}d{% endif %}"
    model, tokenizer = tiny(transformers, "llama", vocab_size=8), letters(transformers)
    with pytest.raises(ValueError, match="no chat template"):
        HuggingFaceTeacher(model, "ab", tokenizer=tokenizer, chat=True)
    tokenizer.chat_template = template
    assert "chat template" in HuggingFaceTeacher(model, "ab", tokenizer=tokenizer).notes()[0]
    teacher = HuggingFaceTeacher(model, "ab", tokenizer=tokenizer, chat=True)
    inputs = tokenizer.apply_chat_template(
        [{"role": "user", "content": "ab"}], add_generation_prompt=True, return_tensors="pt"
    )
    assert torch.allclose(torch.tensor(teacher.logits([[]])), model(**inputs).logits[:, -1], 1e-3)
    assert not teacher.notes()
