from bs4 import BeautifulSoup


def shop(html: str, url: str):
    soup = BeautifulSoup(html, "html.parser")
    if cards := soup.select("a.product-card"):
        return {}, {card.get_text(strip=True): card["href"] for card in cards}, []
    product = soup.select_one("article.product")
    if product is None:
        return None
    article = {"title": product.h1.get_text(), "content": product.get_text("\n", strip=True)}
    infos = [{"tag": "price", "content": product.select_one(".price").get_text()}]
    return article, set(), infos


custom_scraper_map = {"shop.example.com": shop}
