"""The language that a fine-tune says it is for."""

from collections.abc import Mapping
from typing import Any

_LANGUAGE_POSITION = 1
"""The prompt's token after the start."""
# Transformers saves the language as it was typed, which is usually its name.
_NAMES = """
    af afrikaans, am amharic, ar arabic, as assamese, az azerbaijani, ba bashkir, be belarusian,
    bg bulgarian, bn bengali, bo tibetan, br breton, bs bosnian, ca catalan, ca valencian, cs czech,
    cy welsh, da danish, de german, el greek, en english, es spanish, es castilian, et estonian, eu basque,
    fa persian, fi finnish, fo faroese, fr french, gl galician, gu gujarati, ha hausa, haw hawaiian,
    he hebrew, hi hindi, hr croatian, ht haitian creole, ht haitian, hu hungarian, hy armenian,
    id indonesian, is icelandic, it italian, ja japanese, jw javanese, ka georgian, kk kazakh, km khmer,
    kn kannada, ko korean, la latin, lb luxembourgish, lb letzeburgesch, ln lingala, lo lao, lt lithuanian,
    lv latvian, mg malagasy, mi maori, mk macedonian, ml malayalam, mn mongolian, mr marathi, ms malay,
    mt maltese, my myanmar, my burmese, ne nepali, nl dutch, nl flemish, nn nynorsk, no norwegian,
    oc occitan, pa punjabi, pa panjabi, pl polish, ps pashto, ps pushto, pt portuguese, ro romanian,
    ro moldavian, ro moldovan, ru russian, sa sanskrit, sd sindhi, si sinhala, si sinhalese, sk slovak,
    sl slovenian, sn shona, so somali, sq albanian, sr serbian, su sundanese, sv swedish, sw swahili,
    ta tamil, te telugu, tg tajik, th thai, tk turkmen, tl tagalog, tr turkish, tt tatar, uk ukrainian,
    ur urdu, uz uzbek, vi vietnamese, yi yiddish, yo yoruba, yue cantonese, zh chinese, zh mandarin
"""
CODE_OF_NAME = {name: code for code, name in (pair.split(maxsplit=1) for pair in _NAMES.strip().split(","))}


def tuned_language(
    config: Mapping[str, Any], generation: Mapping[str, Any], languages: Mapping[str, int]
) -> str | None:
    """One of the codes in `languages`, from the checkpoint's config.json and generation_config.json."""
    named = generation.get("language")
    if isinstance(named, list) and len(set(named)) == 1:
        named = named[0]
    if isinstance(named, str):
        name = named.lower().strip("<|> ")
        if (code := CODE_OF_NAME.get(name, name)) in languages:
            return code

    own = generation.get("forced_decoder_ids")
    token = dict(own or config.get("forced_decoder_ids") or []).get(_LANGUAGE_POSITION)
    forced = next((code for code, other in languages.items() if other == token), None)
    # The config.json of OpenAI's multilingual models forces English, and fine-tunes inherit that.
    is_inherited = not own or generation.get("_from_model_config")
    return None if forced == "en" and is_inherited else forced
