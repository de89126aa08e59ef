"""A text's language is guessed only where there is enough prose to be sure."""

import pytest

from sitecrawler.extraction.language import guess_language

GERMAN = "Die Mühle ist am Montag geschlossen. Von Dienstag bis Sonntag können Sie bei uns Mehl und Brot kaufen."


@pytest.mark.parametrize(
    "text, language",
    [
        (GERMAN, "de"),
        ("The mill is closed on Monday. From Tuesday to Sunday you can buy flour and bread from the shop.", "en"),
        ("Le moulin est fermé le lundi. Du mardi au dimanche, vous pouvez acheter de la farine et du pain.", "fr"),
        ("El molino está cerrado los lunes. De martes a domingo se puede comprar harina y pan en la tienda.", "es"),
        ("図書館は月曜日に休みます。火曜日から日曜日まで本を借りられます。", "ja"),
        ("图书馆星期一闭馆。星期二到星期日可以借书。", "zh"),
        (f"```\n{'print the value of this and that' * 50}\n```\n\n{GERMAN}", "de"),
        (f"\ud800{GERMAN}", "de"),
    ],
    ids=range(8),
)
def test_prose_gives_its_language(text, language):
    assert guess_language(text) == language


@pytest.mark.parametrize("text", ["", "Opening hours", "| 12 | 3.50 |\n" * 50, f"```\n{GERMAN}\n```"], ids=range(4))
def test_too_little_prose_gives_none(text):
    assert guess_language(text) is None
