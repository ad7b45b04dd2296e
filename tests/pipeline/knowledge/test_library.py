"""The stored index and searches of it, with the real local model and with OpenAI's double."""

from contextlib import asynccontextmanager

import pytest
from typer.testing import CliRunner

from haanji.cli import profile as profile_command
from haanji.doctor import examine
from haanji.pipeline.llm.chat import open_model
from haanji.settings import load_knowledge, make_settings
from tests.doubles.chat import ChatDouble
from tests.doubles.embeddings import KEY, embeddings_double
from tests.pipeline.dialogue.talk import bundled, make_profile, talking
from tests.pipeline.knowledge.pdfs import typeset
from tests.support import DATA

PROFILE = "persona: Sam\nlanguages: [en-IN]\nflow: {steps: {desk: {ask: 'Yes?', open: {tools: []}}}}"
FAQ = """
## Is there parking?
Cars go behind the shop.
## When are you open?
From nine to six.
## क्या होम डिलीवरी होती है?
हाँ, शहर के अंदर।
"""


@pytest.fixture
def shop(tmp_path):
    profile = make_profile(tmp_path, PROFILE)
    (profile.folder / "knowledge").mkdir()
    (profile.folder / "knowledge" / "faq.md").write_text(FAQ)
    return profile


@pytest.fixture
async def openai():
    async with embeddings_double() as double:
        yield double


@pytest.fixture
def opened(tmp_path):
    @asynccontextmanager
    async def open_(profile, double=None, key=KEY, speech=None, **knowledge):
        knowledge |= {"embeddings": "openai", "openai_url": double.url} if double else {}
        values = {"knowledge": knowledge, "speech": speech or {}}
        async with load_knowledge(make_settings(values, tmp_path, {"OPENAI_API_KEY": key})) as library:
            report = await library.open(profile)
            yield library.for_call(profile.name), report

    return open_


async def answer(knowledge, question):
    passages = await knowledge.search(question, "en-IN")
    return passages[0].answer.removeprefix("Here's the closest I have. ") if passages else ""


async def test_a_hindi_pdf_answers_its_own_questions(shop, opened):
    if not (source := DATA / "field-inputs" / "hindi-faq.pdf").exists():
        pytest.skip("the field inputs are not on this machine")
    (shop.folder / "knowledge" / source.name).write_bytes(source.read_bytes())
    async with opened(shop) as (knowledge, report):
        assert not report.problems
        assert "तीन से पाँच कार्य दिवस" in await answer(knowledge, "डिलीवरी में कितने दिन लगते हैं?")
        assert "सात दिन में आपके खाते में" in await answer(knowledge, "रिफंड कितने दिन में मिलेगा?")
        assert "शिपिंग निःशुल्क है" in await answer(knowledge, "क्या शिपिंग मुफ़्त है?")


async def test_meaning_finds_what_words_cannot_and_nothing_is_made_to_fit(shop, opened):
    async with opened(shop) as (knowledge, _):
        assert await answer(knowledge, "Is there a garage for my vehicle?") == "Cars go behind the shop."
        assert await answer(knowledge, "होम डिलीवरी होती है क्या") == "हाँ, शहर के अंदर।"
        for question in ("Who won the cricket?", "आज मौसम कैसा रहेगा?", "", "?", "goat " * 400):
            assert await answer(knowledge, question) == ""


async def test_the_index_is_rebuilt_only_for_new_content_model_or_chunking(shop, opened, openai, caplog):
    async def start(**changes):
        openai.inputs.clear()
        caplog.clear()
        async with opened(shop, openai, **changes):
            return "Indexing" in caplog.text, len(openai.inputs)

    caplog.set_level("INFO")
    faq = shop.folder / "knowledge" / "faq.md"
    assert await start() == (True, 6)
    faq.write_text(FAQ)
    assert await start() == (False, 0)
    faq.write_text(FAQ.replace("six", "ten"))
    assert await start() == (True, 1)
    assert await start(passage_words=30) == (True, 0)
    assert await start(passage_words=30, openai_model="text-embedding-3-large") == (True, 6)


async def test_a_call_searches_what_was_indexed_before_it(shop, opened, openai):
    async with opened(shop, openai) as (knowledge, _):
        (shop.folder / "knowledge" / "faq.md").write_text(FAQ.replace("six", "ten"))
        openai.inputs.clear()
        assert await answer(knowledge, "When are you open?") == "From nine to six."
        assert openai.inputs == ["When are you open?"]
        openai.status = 503
        assert await answer(knowledge, "Any parking?") == "Cars go behind the shop."


@pytest.mark.parametrize(("size", "cause"), [(768, "not the one that indexed"), (2_000_000, "ReplyTooLarge")])
async def test_a_strange_embedding_leaves_search_by_words(shop, opened, openai, caplog, size, cause):
    async with opened(shop, openai) as (knowledge, _):
        openai.size = size
        assert await answer(knowledge, "Any parking?") == "Cars go behind the shop."
    assert cause in caplog.text


async def test_a_weak_tie_is_no_answer_and_a_title_does_not_outdo_its_sections(opened):
    async with opened(bundled("loyalty-support")) as (knowledge, _):
        passages = await knowledge.search("Can I use points for flights?", "en-IN")
        assert passages and not any(passage.answer for passage in passages)
    async with opened(bundled("recipe-coach")) as (knowledge, _):
        assert "plain flour" in await answer(knowledge, "What do I buy for pancakes?")


async def test_a_damaged_index_is_built_again(shop, opened, tmp_path):
    for _ in range(2):
        async with opened(shop, embeddings="none") as (knowledge, _):
            assert await answer(knowledge, "Any parking?") == "Cars go behind the shop."
        (stored,) = (tmp_path / "data" / "knowledge").iterdir()
        stored.write_bytes(stored.read_bytes()[:200])


async def test_without_its_model_it_searches_by_words_until_the_model_is_back(shop, opened, openai, tmp_path):
    missing = {"models_dir": tmp_path / "none"}
    async with opened(bundled("cod-confirm"), speech=missing) as (knowledge, report):
        assert (knowledge, report.problems) == (None, [])
    for broken, cause in [
        ({"speech": missing}, "haanji models download"),
        ({"double": openai, "key": "x"}, "401"),
    ]:
        async with opened(shop, **broken) as (knowledge, report):
            assert cause in report.problems[0]
            assert await answer(knowledge, "Any parking?") == "Cars go behind the shop."
    async with opened(shop, openai) as (_, report):
        assert (report.problems, len(openai.inputs)) == ([], 6)


async def test_a_model_is_given_cited_passages_before_it_replies(opened):
    coach = bundled("recipe-coach")
    async with opened(coach) as (knowledge, _), ChatDouble(["Page 11 says 175."]) as double:
        model = open_model(double.settings(), {})
        async with talking(coach, model=model, knowledge=knowledge) as talk:
            await talk.say("How hot is the oven for banana bread?")
        await model.close()
    prompt = double.requests[0]["messages"][-1]["content"]
    assert '"source": "cookbook.pdf, page 11"' in prompt and "175 degrees" in prompt


def test_profile_check_names_a_bad_pdf_and_passes_the_others(shop, tmp_path):
    typeset("Secret.", password="pw").output(shop.folder / "knowledge" / "locked.pdf")
    (tmp_path / "haanji.toml").write_text('profile_dirs = ["."]')
    result = CliRunner().invoke(profile_command.app, ["check", "--config", str(tmp_path / "haanji.toml")])
    assert result.exit_code == 1
    assert "locked.pdf: the PDF is encrypted" in result.output and "recipe-coach: ok" in result.output


async def test_doctor_names_a_bad_pdf_and_counts_the_rest(shop, tmp_path, database_url):
    (shop.folder / "knowledge" / "blank.pdf").touch()
    values = {"profile_dirs": ["."], "database_url": database_url, "knowledge": {"embeddings": "none"}}
    bad, good = [
        one for one in await examine(make_settings(values, tmp_path)) if one.subject == "knowledge agent"
    ]
    assert (bad.verdict, good.verdict) == ("FAIL", "ok")
    assert "blank.pdf: the file is empty" in bad.text and good.text.startswith("3 passages")
