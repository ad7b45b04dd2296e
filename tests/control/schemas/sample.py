"""A little of everything that the database holds."""

from datetime import timedelta

from haanji.control.calls.outcome import block_number
from haanji.pipeline.record import Turn
from tests.control.rig import NOON, decides, ends, rigs

CONFIRMED, CALLED_BACK, BUSY, BLOCKED = (f"+91980000000{number}" for number in range(1, 5))
SAID = 'हाँ जी,\t"yes"\n\\N'

_OTHERS = """
insert into campaigns (id, profile, name, fields)
values (gen_random_uuid(), 'cod-confirm', 'Diwali', '{amount}');
insert into withdrawn values ('#9', 'demo', 'cod-confirm', 'the order was cancelled');
insert into kept values ('cod-confirm', 'cursor', '{"after": 7}');
insert into campaign_counts select id, 'done', 'confirmed', 1 from campaigns;
insert into eval_runs (id, report) values (gen_random_uuid(), '{"readiness": "ready"}');
insert into events select id, 0, 'backchannel', 900, '{"text": "haan"}' from attempts;
insert into audit (id, at, call_id, attempt_id, profile, phone, tool, key, status, entry)
select id, started_at, call_id, id, 'cod-confirm', phone, 'confirm_order', '', 'done', '{}'
from attempts limit 1;
insert into approvals (id) select id from audit;
create or replace function moment() returns timestamptz language sql stable
as 'select statement_timestamp()'"""


async def fill(store):
    turns = [Turn("agent", "Shall I confirm it?", gap_ms=240, end_ms=900), Turn("caller", SAID)]
    async with rigs(store) as make:
        rig = make()
        for phone, play in [
            (CONFIRMED, decides("confirmed", turns=turns, audio=b"fLaC")),
            (CALLED_BACK, decides("callback", callback_at=NOON + timedelta(hours=3))),
            (BUSY, ends("busy", answered=False)),
        ]:
            rig.script = [play]
            await rig.dispatch(phone, key=phone, tenant="demo", reference=f"#{phone[-1]}")
            await rig.run()
    await store.journal.commit(block_number, phone=BLOCKED)
    await store.pool.execute(_OTHERS)
