import asyncio

from sitecrawler.system.batcher import Batcher


def test_each_gets_its_own_answer_or_the_failure_and_a_full_batch_does_not_wait():
    batches = []

    def double(numbers):
        batches.append(len(numbers))
        return [2 // number for number in numbers]

    async def run():
        full = Batcher(double, wait=3600)
        cancelled, *asked = (full.ask(number) for number in [0, *[1, 2] * 10])
        cancelled.cancel()
        brief = Batcher(double, wait=0)
        return await asyncio.gather(*asked), await asyncio.gather(brief.ask(1), brief.ask(0), return_exceptions=True)

    answers, failures = asyncio.run(run())
    assert answers == [2, 1] * 10 and batches == [20, 2]
    assert [type(failure) for failure in failures] == [ZeroDivisionError] * 2
