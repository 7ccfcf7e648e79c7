"""Finding a corpus's files and its key, from a name or a path."""

from pathlib import Path

from wsdcore import data
from wsdcore.errors import WsdError

LEXICAL_SAMPLES = ("interest", "line", "hard", "serve")
RAGANATO_URL = (
    "https://raw.githubusercontent.com/HSLCY/GlossBERT/"
    "64d282d5bae75064fc1a0b35fae8b250538411ec/Evaluation_Datasets"
)
RAGANATO_SHA256 = {  # of the text, and of the key
    "ALL": (
        "27a9da01b6d4a1e4dc7c76d15148a38eaa56cc0df371cae4416d04e541b6fe36",
        "0bf2ffc38f572587c72b59ea928da676423b99b5a54bd1a83eb4848b517d3170",
    ),
    "senseval2": (
        "5f5fe6a74fdd4ee85ca271c49a3b88131e4a7ba04a11a1392c1333efcbfe9be9",
        "1e1c43116dadc796763c59f66cc61aa204cfb1886e5825836a96cf9b96a056e8",
    ),
    "senseval3": (
        "ecd472808c5f3873b0e90fda6182519e5ed6081929435a67eb7f2c5a8fd36839",
        "1faa09ca47a9c4627c0c1078dfc30e39c16d6ce728a532cc670007fbca0be70e",
    ),
    "semeval2007": (
        "ff0cb1350acf7d0bf09f05b18c537870c8205f12daa2510099674a227c149f38",
        "06dce0b5892bb5c625ebfd8755d1a31a5a04df6882709aa29c1dcd44befb3b41",
    ),
    "semeval2013": (
        "58682da53cdb24e7563f9a77bc357616eee6863399c2be62f8927c9d5eb20245",
        "3dcedb0b9bed2906c3651d089236801c5353198ba6eda0575f864e3d18ee81cc",
    ),
    "semeval2015": (
        "e0804170a39fac9d0da6c707b0b974d493a385743557a40626abf36609372650",
        "3a15c65607f27efb3846a71a303b21d0916b5bb527348bf27f526d6770301eaf",
    ),
}
NAMES = ("semcor", *LEXICAL_SAMPLES, *RAGANATO_SHA256)


def files(corpus: str | Path) -> list[Path]:
    """A corpus's files. One of our names means our corpus: write ./line for a file called so."""
    name = (
        {known.lower(): known for known in NAMES}.get(corpus.lower())
        if isinstance(corpus, str)
        else None
    )
    if name == "semcor":
        return sorted(data.corpus(name).glob("*/tagfiles/*.xml"))
    if name in LEXICAL_SAMPLES:
        return [data.corpus("senseval") / f"{name}.pos"]
    if name:
        parts = zip(
            (f"{name}.data.xml", f"{name}.gold.key.txt"), RAGANATO_SHA256[name], strict=True
        )
        found = [
            data.file(f"raganato/{name}/{part}", f"{RAGANATO_URL}/{name}/{part}", sha256)
            for part, sha256 in parts
        ]
        return found[:1]
    if not Path(corpus).exists():
        raise WsdError(f"there is no corpus {corpus}. Give a path, or one of: {', '.join(NAMES)}.")
    return walk(Path(corpus))


def walk(path: Path) -> list[Path]:
    """A file, or every file under a folder that is not hidden."""
    if not path.is_dir():
        return [path]
    shown = (p for p in path.rglob("*") if not any(n[0] == "." for n in p.relative_to(path).parts))
    return sorted(found for found in shown if not found.is_dir())


def key_beside(path: Path) -> Path | None:
    stem = path.name.removesuffix(".gz").removesuffix(".xml").removesuffix(".data")
    names = [
        name + gz for name in (f"{stem}.gold.key.txt", f"{stem}.key", "key") for gz in ("", ".gz")
    ]
    return next((key for name in names if (key := path.with_name(name)).is_file()), None)
