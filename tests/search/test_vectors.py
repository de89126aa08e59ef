"""Search by meaning, with the real default model. Its first use downloads 23 MB."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import sitecrawler
from sitecrawler.config.environment import DEFAULT_EMBEDDING_MODEL, Environment
from sitecrawler.destinations.base import SiteView
from sitecrawler.destinations.local import model, vectors
from sitecrawler.destinations.local.destination import LocalIndex
from sitecrawler.state.connection import connect
from sitecrawler.state.ledger import Ledger
from tests.stage.quick_runs import quick_job, quick_run
from tests.stage.website import html, page


def help_page(title, text):
    return html(f"<main><h1>{title}</h1><p>{text}</p></main>")


def test_a_question_finds_a_passage_in_other_words_or_says_that_it_could_not(site, product, tmp_path):
    folder = tmp_path / "my model"
    (folder / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(model._file(DEFAULT_EMBEDDING_MODEL, (name,)), folder / name)
    site["/"] = page("home", "/money", "/tyres")
    site["/money"] = help_page("Reimbursement", "Payments are returned within thirty days of a cancelled order.")
    site["/tyres"] = help_page("Punctures", "A mechanic will ride out and mend the tyre within an hour.")
    product.env["SITECRAWLER_EMBEDDING_MODEL"] = str(tmp_path / "typo")
    assert "cannot be loaded" in product.crawl(site.url, expect=2, embed=True).output and not site.log
    product.env["SITECRAWLER_EMBEDDING_MODEL"] = str(folder)
    product.crawl(site.url, embed=True)
    assert f"{site.url}/money" in product.command("search", "can I get a refund?", "--limit", "1")
    shutil.rmtree(folder)
    output = product.command("search", "a refund for a puncture")
    assert "searched by keywords alone" in output and f"{site.url}/tyres" in output and "/money" not in output


def test_embedding_resumes_and_is_done_once_for_a_chunk(product, redis, here, monkeypatch):
    here()
    embedded, real = [], model.EmbeddingModel.embed
    model.load_model(DEFAULT_EMBEDDING_MODEL)
    monkeypatch.setattr(model.EmbeddingModel, "embed", lambda self, text: embedded.append(text) or real(self, text))
    monkeypatch.setattr(vectors, "_BATCH", 2)

    def sync(pages, stop_at=None):
        def progress(done, total):
            if done == stop_at:
                raise KeyboardInterrupt

        job = quick_job(redis.url, product.data, vector_store=None)
        summary, environment = quick_run(job, pages), Environment.read()
        with connect(environment) as client:
            ledger = Ledger(client, "shop.test")
            LocalIndex(environment, ledger, embed=True, progress=progress).sync(
                SiteView(ledger, ledger.records()), summary
            )

    pages = {name: name for name in "abcde"}
    with pytest.raises(KeyboardInterrupt):
        sync(pages, stop_at=4)
    assert len(embedded) == 4
    sync(pages)
    sync(pages | {"a": "new"})
    assert len(embedded) == len(set(embedded)) == 7
    with closing(sqlite3.connect(product.data / ".state/index/shop.test.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (6,)
    shutil.rmtree(product.data / ".state/index")
    monkeypatch.setattr("sitecrawler.destinations.local.search._MOST_EMBEDDED", 5)
    with pytest.warns(UserWarning, match="6 of its chunks have no vector"):
        assert sitecrawler.search("harbour")


def test_embedding_sends_no_telemetry(site, other, product, tmp_path):
    folder = tmp_path / "model"
    (folder / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(model._file(DEFAULT_EMBEDDING_MODEL, (name,)), folder / name)
    # onnxruntime keeps quiet where it sees that it runs in CI.
    for name in ("CI", "GITHUB_ACTIONS", "XDG_CACHE_HOME", "ORT_DISABLE_TELEMETRY"):
        product.env.pop(name, None)
    product.env |= {"HOME": str(tmp_path), "SITECRAWLER_EMBEDDING_MODEL": str(folder)}
    product.through(other)
    site.hub(1)
    product.crawl(site.url, embed=True)
    assert not list(tmp_path.rglob("deviceid")) and not other.log
