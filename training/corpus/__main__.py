"""Check the corpus and count what it holds."""

from collections import Counter

from training.corpus.concepts import HERE, concepts, things
from training.corpus.patterns import open_patterns, patterns
from training.corpus.sketch_files import read_sketch

print("concepts without words:", [c.id for c in concepts().values() if not c.phrases])
print("patterns by language:", dict(Counter(p.language for p in patterns())))
print("patterns by kind:", dict(Counter(p.labels["kind"] for p in patterns())))
print("open patterns:", dict(Counter(p.labels["focus"] for p in open_patterns())))
print("things:", len(things()))
sketches = [read_sketch(file) for file in HERE.glob("sketches/*/*.txt")]
print("sketches:", len(sketches), "with questions:", sum(len(s.questions) for s in sketches))
