import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wsdcore import WsdError, document, read
from wsdcore.read import answers, streams

RAGANATO = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus><text id="t.d000"><sentence id="t.d000.s000">
<wf lemma="the" pos="DET">The</wf><instance id="t.d000.s000.t000" lemma="jet" pos="NOUN">jets</instance>
<instance id="t.d000.s000.t001" lemma="take_off" pos="VERB">took off</instance><wf pos=".">.</wf>
</sentence></text></corpus>"""
SEMCOR = """<contextfile concordance=brown><context filename=x paras=yes><s snum=1>
<wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Mr._Lee</wf>
<wf cmd=done pos=VB lemma=take_off wnsn=3 lexsn=2:38:02::;2:38:00::>took_off</wf>
<wf cmd=done pos=JJ lemma=a_few wnsn=1 lexsn=5:00:00:few(a):00>a_few</wf><punc>&</punc></s></context></contextfile>"""
ALL_WORDS = """<?xml version="1.0"?><!DOCTYPE corpus SYSTEM "all-words.dtd"><corpus><text id="d00">
He <head id="h1" sats="s1">turned</head> it <sat id="s1">off</sat> *T*-1 .</text></corpus>"""
SAMPLE = """<?xml version="1.0" encoding="iso-8859-1" ?><!DOCTYPE corpus SYSTEM "x.dtd"><corpus><lexelt item="art.n">
<instance id="art.1"><answer senseid="craft"/><context>&bquo;Caf&eacute; <head>art</head>is dear.</context></instance>
</lexelt></corpus>"""
CONLLU = "# text = Dogs bark\n1\tDogs\tdog\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\tA=b\n\n"
TABLE = 'text,word,sense\n"A café, by the bank",bank,river\nBanks lend,bank,money\n'
JSONL = '{"id": 7, "text": "A bank"}\n'
SAMPLES = {
    "a.xml": RAGANATO,
    "b": SEMCOR,
    "c.xml": ALL_WORDS,
    "d.xml": SAMPLE,
    "e.conllu": CONLLU,
    "f.csv": TABLE,
    "g.jsonl": JSONL,
    "h.txt": "A café.",
}


def documents(content, name="input"):
    raw = content if isinstance(content, bytes) else content.encode()
    return list(read.documents(name, streams.decode(name, io.BytesIO(raw))))


def marked(content, name="input"):
    return [
        (d.text[m.start : m.end], m.lemma, m.senses)
        for d in documents(content, name)
        for m in d.marks
    ]


def test_each_format_is_recognised_from_its_content():
    assert documents(RAGANATO)[0].text == "The jets took off."
    assert marked(RAGANATO) == [("jets", "jet", ()), ("took off", "take_off", ())]
    assert marked(SEMCOR) == [
        ("took off", "take_off", ("take_off%2:38:02::", "take_off%2:38:00::")),
        ("a few", "a_few", ("a_few%5:00:00:few:00",)),
    ]
    [found] = documents(ALL_WORDS)
    assert (found.text, found.marks[0].satellites) == ("He turned it off.", ((13, 16),))
    assert documents(SAMPLE)[0].text == '"Café art is dear.'
    assert marked(SAMPLE) == [("art", "art", ("craft",))]
    assert documents(CONLLU)[0].sentences == (((0, 4), (5, 9)),)
    assert marked(TABLE) == [("bank", "bank", ("river",)), ("Banks", "bank", ("money",))]
    assert [(d.name, d.marks) for d in documents(JSONL)] == [("7", None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["é", "The café shut.", "“Naïve” – £5 ½\r\n", "ÀÉÎÕÜ ×÷ " * 9, "x " * 600_000 + "café"],
    ids=len,
)
def test_encodings(encoding, text):
    for raw in text.encode(encoding), gzip.compress(text.encode(encoding)):
        assert "".join(streams.decode("input", io.BytesIO(raw))) == text


@pytest.mark.parametrize(
    "variant",
    [
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        "My labels\n\n" + TABLE.replace("text,word,sense", " Text ,WORD,Sense") + ",,\n\n",
        'text, word, start, sense\n"A café, by the bank", bank, 15, river\nBanks lend, bank, 0, money',
        "sep=;\ntext;word;sense\nA café, by the bank;bank;river\n;;\nBanks lend;bank;money",
        "text\tword\tsense\nA café, by the bank\tbank\triver\nBanks lend\tbank\tmoney\n",
        'sense,start,word,text\nriver,15.0,bank,"A café, by the bank"\nmoney,,bank,Banks lend\n',
    ],
)
def test_tables_as_people_save_them(variant):
    assert marked(variant, "x.CSV") == marked(TABLE)
    assert [d.text for d in documents(variant, "x.csv")] == [d.text for d in documents(TABLE)]


def test_a_typed_tsv_may_begin_a_cell_with_a_quotation_mark():
    assert (
        documents('text\tword\n"Hi," said the bank\tbank\n', "x.tsv")[0].text
        == '"Hi," said the bank'
    )


def test_a_tables_word_may_be_inflected_or_several_words():
    table = "text,word\nThree geese,goose\nThe jets took off,take off\nC++ is hard,c++\n"
    assert [text for text, _, _ in marked(table)] == ["geese", "took off", "C++"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "text,word\nok bank,bank\nno such,bank\n", "row 3: 'bank' is not in its text"),
        ("x.csv", "text,word\nbank to bank,bank\n", "row 2: 'bank' stands 2 times"),
        ("x.csv", "text,word,start\na bank,bank,0\n", "not at 0 but at 2"),
        ("x.csv", "text,word\na, bank,bank\n", "row 2 has more cells"),
        ("x.csv", 'text,word\n"a bank,bank\n', "row 2.*quotation marks"),
        ("x.csv", "sentence,word\na,b\n", "no column called `text`"),
        ("x.jsonl", '{"text": "a"}\n[1]\n', "row 2 is not a JSON object"),
        ("x.txt", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("x.gz", gzip.compress(b"word " * 99)[:-9], "damaged gzip"),
        ("x.txt", "a" * 200_000, "without a space"),
        ("x.xml", RAGANATO[:-20], "not well-formed"),
        (
            "x.xml",
            RAGANATO.replace("<corpus>", '<!DOCTYPE c [<!ENTITY a "aa">]><corpus>'),
            "entities",
        ),
        ("x.xml", "<html><p>Hi</p></html>", "not Raganato's"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_explained(name, content, message):
    with pytest.raises(WsdError, match=message):
        documents(content, name)


def test_xml_loads_no_external_dtd(tmp_path):
    (tmp_path / "x.dtd").write_text('<!ENTITY bquo "SECRET">')
    assert "SECRET" not in documents(SAMPLE.replace("x.dtd", (tmp_path / "x.dtd").as_uri()))[0].text


@pytest.mark.parametrize("unit", ["word ", "A short sentence. ", "One.\r\n\r\n", " "])
def test_pieces_keep_offsets_and_ignore_block_boundaries(unit):
    text = unit * (500_000 // len(unit))
    pieces = list(document.split("x", [text]))
    assert len(pieces) > 1 and "".join(piece.text for piece in pieces) == text
    assert all(text.startswith(piece.text, piece.offset) for piece in pieces)
    assert (
        list(document.split("x", (text[i : i + 7777] for i in range(0, len(text), 7777)))) == pieces
    )


def test_marks_move_with_their_pieces():
    text = "The jets took off. " * 2000
    marks = tuple(document.Mark(i + 9, i + 17) for i in range(0, len(text), 19))
    pieces = list(document.pieces(document.Document("x", text, marks)))
    assert len(pieces) > 1
    assert [p.text[m.start : m.end] for p in pieces for m in p.marks] == ["took off"] * 2000


def test_answer_files(tmp_path):
    (tmp_path / "a").write_text("d0 i1 a%1/3 b%1/1 !! note\nd0 i2 a%1/9 b%1\n")
    (tmp_path / "b").write_bytes(gzip.compress(b"i1 a%1 b%1 a%1\r\n\r\n"))
    assert [a.senses for a in answers.read(tmp_path / "a")] == [
        {"a%1": 0.75, "b%1": 0.25},
        {"a%1": 0.5, "b%1": 0.5},
    ]
    assert answers.read(tmp_path / "b") == [answers.Answer(None, "i1", {"a%1": 0.5, "b%1": 0.5})]


@st.composite
def mangled(draw, samples):
    name = draw(st.sampled_from(sorted(samples)))
    raw = samples[name].encode()
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(raw)))
        junk = draw(
            st.binary(max_size=3)
            | st.text(max_size=4).map(str.encode)
            | st.sampled_from([b"<", b'"', b"\t", b"\n", b","])
        )
        raw = raw[:at] + junk + raw[at + draw(st.integers(0, 12)) :]
    return name, raw


@settings(max_examples=600)
@given(mangled(SAMPLES), st.sampled_from(["jsonl", "conllu", "html"]))
def test_a_mangled_file_gives_exact_offsets_or_a_clear_error(default, sample, form):
    from wsdcore.write import FORMATS

    name, raw = sample
    try:
        found = documents(raw, name)
    except WsdError as error:
        assert name in str(error)
        return
    for tagged in default.tag_batch(found):
        FORMATS[form].render(tagged, default.store.lexicon).encode()
        shift = tagged.document.offset
        assert all(
            tagged.document.text[w.start - shift : w.end - shift] == w.text != ""
            for w in tagged.words
        )


@settings(max_examples=200)
@given(mangled({"key": "d0 i1 a%1/3 b%1/1.5 !! note\nd0 i2 U\n"}))
def test_a_mangled_key_gives_answers_or_a_clear_error(tmp_path, sample):
    (tmp_path / "key").write_bytes(sample[1])
    try:
        found = answers.read(tmp_path / "key")
    except WsdError as error:
        assert "key" in str(error)
    else:
        assert all(sum(a.senses.values()) == pytest.approx(1) for a in found if a.senses)


def test_the_organisers_files(shared):
    def instances(path):
        return [
            mark
            for _, d in read.labelled([shared / "data" / path])
            for mark in d.marks
            if mark.senses
        ]

    assert len(instances("senseval2-all-words/eng-all-words.test.xml")) == 2473
    assert len(instances("senseval2-lexical-sample/eng-lex-samp.evaluation.xml")) == 4328
    assert len(instances("raganato/ALL/ALL.data.xml")) == 7253
    assert len(instances("senseval2-all-words/semcor-format")) > 2200


def test_nltks_lexical_sample():
    found = [d for _, d in read.labelled(["interest"])]
    assert len(found) == 2368
    assert {d.text[m.start : m.end] for d in found for m in d.marks} == {"interest", "interests"}
