"""Speed and memory, each beside its yardstick in one run.

uv run --group bench python tests/benchmarks/speed.py [encoder] [preiss] [training] [jobs] [scale]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

import wsdcore
from wsdcore import data

WORDS = 200_000
WSD = ["-m", "wsdcore"]
WORK = [str(Path(__file__).with_name("workloads.py"))]


def unseen(folder, size):
    """News and novels, half and half, and the same again if there are too few."""
    halves = []
    for paths in data.corpus("reuters").glob("*/*"), data.corpus("gutenberg").glob("[ac]*.txt"):
        paragraphs = [p for path in sorted(paths) for p in path.read_text("latin-1").split("\n\n")]
        wanted = size // 2
        for paragraph in paragraphs * 2:
            if wanted > 0:
                halves.append(paragraph)
                wanted -= len(paragraph.split())
    (path := folder / f"{size}.txt").write_text("\n\n".join(halves), "utf-8")
    return path


def run(label, *arguments, words=None):
    """Seconds and peak megabytes. A workload that prints (seconds, words) has timed itself."""
    began, peak = time.perf_counter(), 0
    command = [sys.executable, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss / 2**20)
            time.sleep(0.02)
        assert process.returncode == 0, command
        seconds, printed = time.perf_counter() - began, process.stdout.read().split()
    if printed[:1] == [b"timed"]:
        seconds, words = map(float, printed[1:])
    if label:
        rate = f"{words / seconds:8,.0f} words/s" if words else ""
        print(f"{label:44} {seconds:7.1f} s {peak:6.0f} MB {rate}", flush=True)
    return seconds / (words or 1), peak


def tag(label, text, *options, words=WORDS):
    return run(label, *WSD, "tag", text, "-o", text.with_suffix(".jsonl"), *options, words=words)


def ratio(label, value):
    print(f"  {label}: {value:.2f}", flush=True)


def encoder(folder):
    text = unseen(folder, WORDS)
    bert, _ = run("BERT-base, fp32, every tenth sentence", *WORK, "bert", text)
    ratio("times BERT", bert / tag("wsd tag", text)[0])
    pipe, _ = run("tagger.pipe", *WORK, "pipe", text)
    ratio("times BERT", bert / pipe)
    ratio("times BERT", bert / run("tagger.pipe, 10,000 sentences", *WORK, "sentences", text)[0])
    ratio("of tagger.pipe's speed", pipe / run("spaCy component", *WORK, "component", text)[0])
    ratio("times BERT", bert / run("nltk.wsd.lesk, every tenth sentence", *WORK, "lesk", text)[0])
    load = ["-c", f"import spacy; spacy.load({str(data.spacy_model())!r})"]
    one = [*WSD, "tag", "--text", "The bank raised its rates."]
    pairs = [(run("", *one)[0], run("", *load)[0]) for _ in range(5)]
    ratio("one sentence cold, over loading spaCy", median(ours / bare for ours, bare in pairs))


def preiss(folder):
    text = unseen(folder, WORDS)
    spacy, _ = run("spaCy's pass", *WORK, "spacy_text", text)
    ratio("times spaCy's", tag("wsd tag --model preiss", text, "--model", "preiss")[0] / spacy)


def training(folder):
    store = folder / "semcor.db"
    spacy, _ = run("spaCy's pass over SemCor", *WORK, "spacy_corpus", "semcor")
    train, _ = run("wsd train semcor, which tunes too", *WSD, "train", "semcor", "--store", store)
    ratio("times spaCy's", train / spacy)
    ratio("megabytes in the store", store.stat().st_size / 2**20)
    ratio("times training's", run("wsd tune", *WSD, "tune", "--store", store)[0] / train)


def jobs(folder):
    text, train = unseen(folder, WORDS), [*WSD, "train", "semcor", "--no-tune", "--store"]
    one, two = (tag(f"preiss, --jobs {n}", text, "--model", "preiss", "--jobs", n) for n in (1, 2))
    ratio("speed-up", one[0] / two[0])
    one, two = (run(f"train, --jobs {n}", *train, folder / f"{n}.db", "--jobs", n) for n in (1, 2))
    ratio("speed-up", one[0] / two[0])


def scale(folder):
    small, large = (tag(f"{n:,} words", unseen(folder, n), words=n) for n in (WORDS, 10 * WORDS))
    ratio("times the time", 10 * large[0] / small[0])
    ratio("times the memory", large[1] / small[1])


if __name__ == "__main__":
    wsdcore.download("default", "preiss")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ["encoder", "preiss", "training", "jobs", "scale"]:
            globals()[name](Path(scratch))
