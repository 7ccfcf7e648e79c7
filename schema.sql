-- A wsdcore model. The views at the end are for people; the tables are compact, for the program.

PRAGMA application_id = 0x57534443;  -- "WSDC"
PRAGMA user_version = 1;             -- the format version

-- ## The lexicon

-- One row. `wordnet` is NULL in a store that holds only a user's own senses.
CREATE TABLE model (
    wordnet TEXT,
    temperature REAL NOT NULL  -- divides every module's weight
);
INSERT INTO model VALUES (NULL, 1);

CREATE TABLE synsets (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,       -- as in NLTK: 'dog.n.01'
    offset INTEGER NOT NULL,  -- in WordNet's data file for that part of speech
    gloss TEXT NOT NULL
);

CREATE TABLE senses (
    id INTEGER PRIMARY KEY,
    word TEXT NOT NULL,          -- the lemma, in lower case, across parts of speech
    key TEXT NOT NULL,           -- a WordNet sense key, or a user's label
    pos TEXT,                    -- n, v, a or r; NULL where a user's word has several
    spelling TEXT NOT NULL,      -- the lemma with its capitals
    form TEXT NOT NULL,          -- for look-up: no capitals or accents, and hyphens as spaces
    rank INTEGER NOT NULL,       -- WordNet's sense number; 0 for a user's label
    frequency INTEGER NOT NULL,  -- WordNet's tag count, or the number of examples if greater
    synset_id INTEGER REFERENCES synsets,  -- NULL for a user's label
    UNIQUE (word, key)
);
CREATE INDEX senses_by_form ON senses (form);

-- Irregular inflections: ('geese', 'n', 'goose').
CREATE TABLE irregulars (
    form TEXT NOT NULL,
    pos TEXT NOT NULL,
    base TEXT NOT NULL,
    PRIMARY KEY (form, pos, base)
) WITHOUT ROWID;

-- ## What the modules learnt

CREATE TABLE modules (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    package TEXT NOT NULL,
    version TEXT NOT NULL,
    weight REAL NOT NULL,     -- multiplies its log-evidence; at 0 the module is not run
    smoothing REAL NOT NULL,  -- Lidstone's lambda
    counted INTEGER NOT NULL DEFAULT 0  -- it has counted the documents up to this id
);

-- Frequent words have a smoothing value of their own.
CREATE TABLE word_smoothing (
    module_id INTEGER NOT NULL REFERENCES modules,
    word TEXT NOT NULL,
    smoothing REAL NOT NULL,
    PRIMARY KEY (module_id, word)
) WITHOUT ROWID;

-- Each module numbers its own contexts 0, 1, 2...
CREATE TABLE contexts (
    module_id INTEGER NOT NULL REFERENCES modules,
    id INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (module_id, id)
) WITHOUT ROWID;

-- Raw counts. Nothing here is smoothed, so the counts of two corpora add.
CREATE TABLE tallies (
    sense_id INTEGER NOT NULL REFERENCES senses,
    module_id INTEGER NOT NULL REFERENCES modules,
    context_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    PRIMARY KEY (sense_id, module_id, context_id)
) WITHOUT ROWID;

-- What a module's `fit` hook returned for a word.
CREATE TABLE fitted (
    module_id INTEGER NOT NULL REFERENCES modules,
    word TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (module_id, word)
);

-- ## What it was trained on

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    corpus TEXT NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,  -- of the text and its labels, so that nothing counts twice
    text TEXT NOT NULL
);

-- A span with two right senses has two rows. Offsets are code points, from 0.
CREATE TABLE labels (
    document_id INTEGER NOT NULL REFERENCES documents,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    sense_id INTEGER NOT NULL REFERENCES senses,
    PRIMARY KEY (document_id, start, end, sense_id)
) WITHOUT ROWID;
CREATE INDEX labels_by_sense ON labels (sense_id);

-- spaCy's analysis of each document, kept so that a new module is counted in seconds.
CREATE TABLE analyses (
    document_id INTEGER PRIMARY KEY REFERENCES documents,
    components TEXT NOT NULL,  -- those that ran, with spaces between
    docbin BLOB NOT NULL
);

-- ## Views

CREATE VIEW counts AS
SELECT s.word, s.key AS sense, m.name AS module, c.text AS context, t.n
FROM senses s
CROSS JOIN modules m  -- CROSS fixes the order of the joins, so that tallies is never scanned
CROSS JOIN tallies t ON t.sense_id = s.id AND t.module_id = m.id
CROSS JOIN contexts c ON c.module_id = m.id AND c.id = t.context_id;

-- p = P(context | sense) = (n + smoothing) / (total + smoothing * contexts), for the pairs seen.
-- `total` is the sense's sum of n, and `contexts` is how many the module saw with the word.
CREATE VIEW probabilities AS
SELECT *, (n + smoothing) / (total + smoothing * contexts) AS p
FROM (
    SELECT
        word, sense, module, context, n, smoothing, contexts,
        sum(n) OVER (PARTITION BY word, module, sense) AS total
    FROM (
        SELECT *, max(place) OVER (PARTITION BY word, module) AS contexts
        FROM (
            SELECT
                c.*, coalesce(w.smoothing, m.smoothing) AS smoothing,
                dense_rank() OVER (PARTITION BY c.word, c.module ORDER BY c.context) AS place
            FROM counts c
            CROSS JOIN modules m ON m.name = c.module
            LEFT JOIN word_smoothing w ON w.module_id = m.id AND w.word = c.word
        )
    )
);

CREATE VIEW glosses AS
SELECT s.word, s.key AS sense, s.pos, s.rank, s.frequency, y.name AS synset, y.offset, y.gloss
FROM senses s LEFT JOIN synsets y ON y.id = s.synset_id;

-- Each labelled word, with 80 characters on either side.
CREATE VIEW examples AS
SELECT
    s.word, s.key AS sense, d.corpus, d.name AS document, l.start, l.end,
    substr(d.text, max(1, l.start - 79), min(l.start, 80)) AS before,
    substr(d.text, l.start + 1, l.end - l.start) AS text,
    substr(d.text, l.end + 1, 80) AS after
FROM senses s
JOIN labels l ON l.sense_id = s.id
JOIN documents d ON d.id = l.document_id;
