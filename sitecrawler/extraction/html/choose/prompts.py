"""Words with which pages in many languages ask their reader to read on, share, rate or subscribe.

No word drops a block by itself. The scorer counts those at a block's start, and learns what the count is worth from
the few languages that it is trained on, which then holds for the others.
"""

import re

_BY_LANGUAGE = {
    "en": "read also related more recommended popular share subscribe newsletter sign rate comments tags previous "
    "next articles posts stories advertisement sponsored photo image credit follow like",
    "de": "lesen weiterlesen auch mehr thema weitere ähnliche verwandte interessant interessante interessieren könnte "
    "artikel beiträge beitrag teilen gefällt bewerten bewertungen abonnieren anmelden kommentar kommentare anzeige "
    "werbung foto bild schlagwörter zurück nächster vorheriger drucken meistgelesen empfehlungen jetzt folgen",
    "fr": "lire lisez aussi également similaires articles partager partagez abonnez inscrivez commentaire commentaires "
    "publicité suivant précédent sujet crédit imprimer suivez",
    "es": "lea lee leer leyendo también más vea mira mire interesar puede relacionadas relacionados recomendado "
    "recomendamos noticias compartir comparte suscríbete comentarios publicidad etiquetas siguiente síguenos",
    "pt": "leia veja também mais saiba relacionadas notícias compartilhe compartilhar partilhar assine comentários "
    "publicidade crédito",
    "it": "leggi anche correlati articoli potrebbe interessarti condividi iscriviti commenti pubblicità successivo",
    "nl": "lees ook meer gerelateerde artikelen berichten deel delen nieuwsbrief reacties advertentie",
    "pl": "czytaj przeczytaj zobacz też także również więcej podobne polecamy udostępnij komentarze reklama tagi fot",
    "cs": "čtěte přečtěte také související články sdílet komentáře",
    "sv, da, no": "läs læs les också også mer mere relaterade relaterede dela annons annonce annonse kommentarer",
    "fi": "lue myös lisää jaa tilaa mainos kuva kommentit",
    "hu": "olvasd kapcsolódó cikkek érdekelhet megosztás hirdetés",
    "tr": "ilgili haberler paylaş yorumlar reklam etiketler",
    "ru, uk": "читайте также також похожие теме поделиться поділитися подписывайтесь комментарии реклама фото теги",
    "id": "baca juga terkait bagikan komentar iklan",
    "ar": "اقرأ أيضا شارك صلة إعلان",
    "ja, zh, ko": "関連記事 あわせて読みたい シェア 広告 相关阅读 相关文章 推荐阅读 分享 分享到 广告 관련기사 공유하기",
}
PROMPT_WORDS = frozenset(word for words in _BY_LANGUAGE.values() for word in words.split())
# Words that may stand between those, as in "Das könnte Sie auch interessieren".
_FILLERS = frozenset("this the our us you may might on das sie dich zum zu mit à a le te sur el no é ti".split())
_WORD = re.compile(r"\w+")
_LONGEST_PROMPT = 45  # characters


def is_prompt(text: str) -> bool:
    """Whether the text has at least two of these words and says nothing else. One alone may name a field or a dish."""
    if len(text) > _LONGEST_PROMPT:
        return False
    words = set(_WORD.findall(text.lower())) - _FILLERS
    return len(words) > 1 and words <= PROMPT_WORDS
