"""Asks three compliance questions about a company, from its own site.

pip install -e ".[example]"
OPENAI_API_KEY=… streamlit run examples/compliance_app.py --server.address 127.0.0.1

Each site's answers are saved in the data folder, as apps/SITE/answers.json, which `sitecrawler forget` removes.
"""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

import sitecrawler

STORE = os.environ.get("SITECRAWLER_VECTOR_STORE") or "Company sites"
APPS = Path(os.environ.get("SITECRAWLER_DATA_DIR") or "data").expanduser() / "apps"
QUESTIONS = {
    "Regulations": "From what {company} does and where, summarise the financial regulations that bear on it.",
    "Red flags": "List any compliance red flags in what the site of {company} says, quoting it for each.",
    "Documents to read": "Which regulatory documents should someone reviewing {company} read, and why?",
}
Check = dict[str, Any]


def check(domain: str, saved: Check, refresh: bool) -> Check:
    """Crawls the site if that is due, and asks the questions unless the saved answers still hold."""
    words, bar, note = st.empty(), st.empty(), ""
    options: dict[str, Any] = {"depth": 1, "vector_store": STORE, "max_age": None if refresh else "24h"}
    try:
        result = sitecrawler.crawl(domain, progress=bar.progress, activity=words.text, **options)
    except (sitecrawler.IncompleteError, sitecrawler.StoreError) as error:
        if not (error.result and error.result.indexed):
            raise
        if isinstance(error, sitecrawler.StoreError) and not error.result.unindexed:
            raise  # the sync stopped, and which pages it missed is not known
        result, note = error.result, error.cause if isinstance(error, sitecrawler.IncompleteError) else ""
    read = {page.url: page.title for page in result.documents() if page.url not in result.unread}
    facts = ("url", "redirected_to", "crawled_at", "unread", "unindexed", "indexed", "fingerprint")
    found = {name: getattr(result, name) for name in facts} | {"read": read, "note": note}
    if not refresh and saved.get("fingerprint") == result.fingerprint:
        return saved | found

    def ask(question: str) -> dict[str, Any]:
        question = question.format(company=sitecrawler.company_name(domain))
        return asdict(sitecrawler.ask(question, site=result.site, vector_store=result.vector_store))

    words.text("Asking the questions")
    with ThreadPoolExecutor() as pool:
        found["answers"] = dict(zip(QUESTIONS, pool.map(ask, QUESTIONS.values()), strict=True))
    if since := saved.get("crawled_at"):
        changes = sitecrawler.changes(result.site, since=since)
        found |= {"since": since, "changes": [asdict(change) for change in changes if change.at > since]}
    return found


def show(found: Check) -> None:
    """Whatever came from a site or a model is plain text or escaped: Markdown could load images and forge links."""
    read, unread, unindexed = found["read"], found["unread"], found["unindexed"]
    total = len(read) + len(unread)
    is_weak = 2 * min(len(read.keys() - unindexed.keys()), found["indexed"]) <= total
    if found["redirected_to"]:
        st.text(f"This domain redirects to {found['redirected_to']}")
    if is_weak:
        st.error("Do not rely on these answers: too little of the site was read. What they leave out may be there.")
    for causes, what in ((unread, "could not be read"), (unindexed, "could not be indexed for the answers")):
        if causes:
            st.warning(f"{len(causes)} of {total} pages {what}.")
            links(causes)
    if found["note"]:
        st.text(found["note"])
    if "since" in found:
        st.subheader(f"Changes since {when(found['since'])}", anchor=False)
        with st.container(height=300 if len(found["changes"]) > 2 else "content", border=False):
            for change in found["changes"]:
                links({change["url"]: change["change"]})
                st.code(change["diff"].split("\n", 2)[-1] or change["detail"], language="diff", wrap_lines=True)
        if not found["changes"]:
            st.text("None in the pages that were read.")
    for heading, answer in found["answers"].items():
        st.subheader(f"{heading} :red-badge[unreliable]" if is_weak else heading, anchor=False)
        st.text(answer["text"])
        sources = {source["url"]: source["title"] for source in answer["sources"] if source["url"]}
        sources |= dict.fromkeys(
            sources.keys() & unread.keys(), "Could not be read this time: an earlier copy was used."
        )
        st.caption("Sources" if sources else "This answer cites no page.")
        links(sources)
    st.subheader(f"Pages read: {len(read)}", anchor=False)
    links(read)


def links(notes: dict[str, str | None]) -> None:
    items = "".join(
        f'<li><a href="{escape(url)}" target="_blank" style="color: inherit">{escape(url)}</a> {escape(note or "")}'
        for url, note in notes.items()
    )
    st.html(f'<ul style="max-height: 20em; overflow: auto; overflow-wrap: anywhere">{items}</ul>')


def when(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"


st.set_page_config(page_title="Compliance check")
# While a script runs, Streamlit leaves the last run's elements on the page, and they may be another company's.
st.html("<style>[data-stale=true] { display: none }</style>")
st.title("Compliance check")
is_reload = "domain" not in st.session_state
st.session_state.setdefault("domain", st.query_params.get("domain", ""))
with st.form("company"):
    domain = st.text_input("The company's domain", placeholder="example.com", key="domain").strip()
    submitted = st.form_submit_button("Check", type="primary")
if not domain:
    st.info("Type a domain, such as example.com.")
    st.stop()
# The check is of the company. From a page that was typed after its domain, other pages would be one link away.
domain = re.sub(r"(?<=[^:/])[/?#].*", "", domain)
st.query_params["domain"] = domain

status = st.empty()
try:
    path = APPS / sitecrawler.site_name(domain) / "answers.json"
    saved, refresh = json.loads(path.read_bytes()) if path.exists() else {}, False
    if saved:
        st.header(sitecrawler.company_name(domain).replace("_", " "), anchor=False)
        st.text(f"{saved['url']}, crawled {when(saved['crawled_at'])}")
        refresh = st.button("Refresh", help="Crawl the site and ask the questions again")
        show(saved)
    # A link to the app must not start a paid check of a site that nobody here has asked about.
    if submitted or refresh or (is_reload and saved):
        with status.container():
            found = check(domain, saved, refresh)
            # Saved before the next Streamlit call, at which a reload would end this run.
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"{uuid4()}.tmp")
            draft.write_text(json.dumps(found))
            draft.replace(path)
        st.rerun()
except sitecrawler.SitecrawlerError as error:
    is_domain = isinstance(error, sitecrawler.OptionError | sitecrawler.SiteError)
    with status.container():
        st.error("That site could not be read." if is_domain else "The check could not be finished.")
        st.text(error.cause)
