"""Asks three compliance questions about a company, from its own site.

pip install ".[example]"
OPENAI_API_KEY=… streamlit run examples/compliance_app.py --server.address 127.0.0.1
"""

import os
from urllib.parse import quote

import streamlit as st

import sitecrawler

STORE = os.environ.get("SITECRAWLER_VECTOR_STORE") or "Company sites"
QUESTIONS = {
    "Regulations": "From what {company} does and where, summarise the financial regulations that bear on it.",
    "Red flags": "List any compliance red flags in what the site of {company} says, quoting it for each.",
    "Documents to read": "Which regulatory documents should someone reviewing {company} read, and why?",
}

st.set_page_config(page_title="Compliance check")
st.title("Compliance check")
with st.form("company"):
    domain = st.text_input("The company's domain", placeholder="example.com").strip()
    submitted = st.form_submit_button("Check", type="primary")
if not submitted:
    st.stop()
if not domain:
    st.info("Type a domain, such as example.com.")
    st.stop()

# Whatever came from a site or a model goes through st.text: Markdown could load images and forge links.
bar = st.progress(0.0)
try:
    result = sitecrawler.crawl(domain, depth=1, max_age="24h", vector_store=STORE, progress=bar.progress)
    bar.empty()
    company = sitecrawler.company_name(domain)
    st.header(company.replace("_", " "), anchor=False)
    if result.redirected_to:
        st.text(f"This domain redirects to {result.redirected_to}")
    pages = [{"Title": page.title, "URL": page.url} for page in result.documents()]
    st.caption(f"Pages read: {len(pages)}")
    st.dataframe(pages, column_config={"URL": st.column_config.LinkColumn()})
    for heading, question in QUESTIONS.items():
        st.subheader(heading, anchor=False)
        with st.spinner("Asking…"):
            answer = sitecrawler.ask(
                question.format(company=company), site=result.site, vector_store=result.vector_store
            )
        st.text(answer.text)
        links = [quote(source.url, safe=":/?&=%") for source in answer.sources if source.url]
        st.markdown("Sources: " + (", ".join(f"<{link}>" for link in links) or "none"))
except sitecrawler.SitecrawlerError as error:
    bar.empty()
    is_domain = isinstance(error, sitecrawler.OptionError | sitecrawler.SiteError)
    st.error("That site could not be read." if is_domain else "The check could not be finished.")
    st.text(str(error))
