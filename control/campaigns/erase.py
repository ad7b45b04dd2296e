"""Erases a person from the rows that campaigns keep of their files."""

import asyncpg
import phonenumbers

# Rows that became calls go with those calls, by a trigger. These are the others, and other people's rows
# that give the number as a spare one.
_ERASE_ROWS = """
with gone as (
    delete from campaign_rows where (campaign_id, first_row) in (
        select campaign_id, first_row from campaign_rows where cells ~ $1 and left_out is not null)
    returning campaign_id, number),
spare as (
    update campaign_rows set cells = regexp_replace(cells, $1, 'erased', 'g')
    where cells ~ $1 and left_out is null)
update campaigns set problems = (
    select jsonb_agg(case
        when (id, (item ->> 'row')::integer) in (select * from gone) or item ->> 'problem' ~ $1
            then item || '{"problem": "erased"}'
        when header = '{}'  -- Its rows were not kept, so whatever it quotes may be this person's.
            then item || jsonb_build_object('problem', regexp_replace(item ->> 'problem', $2, ''))
        else item end order by place)
    from jsonb_array_elements(problems) with ordinality as listed(item, place))
where problems <> '[]' and (header = '{}' or problems::text ~ $1 or id in (select campaign_id from gone))"""
_QUOTED = """, not ['"].*"""


async def forget_rows(connection: asyncpg.Connection, phone: str) -> None:
    """Finds the number however it was typed: with gaps, without its country code, or in Hindi digits."""
    national = str(phonenumbers.parse(phone).national_number)
    typed = "[ ().\u00a0-]{0,3}".join(f"[{digit}{chr(ord('०') + int(digit))}]" for digit in national)
    await connection.execute(_ERASE_ROWS, typed, _QUOTED)
