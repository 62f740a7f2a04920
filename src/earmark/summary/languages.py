"""The closed classes of words that show, in each language, that a sentence cannot stand alone."""

from typing import NamedTuple


class Marks(NamedTuple):
    pronouns: frozenset[str]
    """Of the third person."""
    demonstratives: frozenset[str]
    """They may also stand before a noun."""
    courtesies: frozenset[str]
    """Of greeting, thanking and taking leave."""


_LISTS = {
    "en": (
        """it it's its it'll it'd they them their they're they've they'll they'd he him his she her he's she's
        he'll she'll he'd she'd that's that'll""",
        "this that these those such",
        "hello hi hey welcome thanks thank goodbye bye cheers",
    ),
    "de": (
        "er sie es ihn ihm ihnen dies damit dadurch dabei dafür davon daran darauf dazu",
        "das diese dieser dieses diesem diesen solche",
        "hallo willkommen danke dank tschüss wiedersehen wiederhören",
    ),
    "es": (
        "él ella ellos ellas ello eso esto aquello",
        "este esta estos estas ese esa esos esas",
        "hola bienvenidos bienvenidas bienvenido gracias adiós",
    ),
    "fr": (
        "il elle ils elles eux cela ceci ça c' celui celle ceux",
        "ce cet cette ces",
        "bonjour bonsoir salut bienvenue merci revoir",
    ),
    "it": (
        "lui lei esso essa essi ciò",
        "questo questa questi queste quello quella quelli quelle",
        "ciao buongiorno buonasera benvenuti benvenuto grazie arrivederci",
    ),
    "nl": (
        "hij zij ze hem hen daarmee daardoor daarom daarvan",
        "dit dat deze",
        "hallo goedemorgen goedemiddag welkom bedankt dank ziens",
    ),
    "pt": (
        "ele ela eles elas isto isso aquilo",
        "este esta estes estas esse essa esses essas",
        "olá bem-vindos bem-vindo obrigado obrigada adeus",
    ),
    "ru": (
        "он она оно они его её их ему ей им это",
        "этот эта эти этого этой этом такой такие",
        "здравствуйте привет спасибо свидания",
    ),
    "tr": ("onlar onu ona onun bunu buna bunlar bunun", "o bu şu", "merhaba teşekkürler teşekkür hoşça"),
    "zh": ("它 他 她 它们 他们 她们", "这 那 这个 那个 这些 那些 这样", "你好 大家好 欢迎 谢谢 再见"),
    "ja": (
        "それ これ あれ 彼 彼女 彼ら",
        "その この あの",
        "こんにちは こんばんは おはよう ありがとう さようなら",
    ),
    "ko": ("그것 이것 그녀 그들", "그 이 저", "안녕하세요 안녕하십니까 감사합니다 고맙습니다"),
}


def marks_of(code: str) -> Marks:
    return Marks(*(frozenset(listed.split()) for listed in _LISTS.get(code, ("", "", ""))))
