"""KeyBERT with its defaults, on a text file: python text_keybert.py FILE"""

import sys
from pathlib import Path

from keybert import KeyBERT

print(KeyBERT().extract_keywords(Path(sys.argv[1]).read_text(encoding="utf-8"), top_n=10))
