"""KeyBERT over noun phrases. It reads a JSON list of texts, and writes the top ten of each."""

import json
import sys

import spacy
from keybert import KeyBERT
from keyphrase_vectorizers import KeyphraseCountVectorizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

model, tagger = KeyBERT(), spacy.load("en_core_web_sm", exclude=["parser", "ner", "lemmatizer"])
vectorizer = KeyphraseCountVectorizer(spacy_pipeline=tagger, stop_words=list(ENGLISH_STOP_WORDS))
lists = [model.extract_keywords(text, vectorizer=vectorizer, top_n=10) for text in json.load(sys.stdin)]
json.dump([[phrase for phrase, _ in found] for found in lists], sys.stdout)
