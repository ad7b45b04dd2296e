-- A campaign keeps its file's rows, so that its results give the user's own columns back.
alter table campaigns add header text[] not null default '{}', add skipped integer not null default 0;

create table campaign_rows (
    campaign_id uuid not null,
    number integer not null,
    first_row integer not null,  -- of the rows that make one call; the call's `campaign_row`
    cells text not null,  -- a JSON list
    left_out text check (left_out in ('refused', 'skipped', 'repeated')),
    reason text,
    primary key (campaign_id, first_row, number)
);

create function erase_rows_of_calls() returns trigger language plpgsql as $$
begin
    delete from campaign_rows r using gone
    where r.campaign_id = gone.campaign_id and r.first_row = gone.campaign_row and gone.parent_id is null;
    return null;
end $$;
create trigger erase_rows after delete on calls referencing old table as gone
for each statement execute function erase_rows_of_calls();

create function erase_rows_of_campaign() returns trigger language plpgsql as $$
begin
    delete from campaign_rows where campaign_id = old.id;
    return null;
end $$;
create trigger erase_rows after delete on campaigns for each row execute function erase_rows_of_campaign();

-- A callback is one more call for the same row, so progress in rows needs their number.
alter table campaign_counts add callbacks integer not null default 0;
insert into campaign_counts
select campaign_id, status, outcome, 0, count(*) from calls
where campaign_id is not null and parent_id is not null group by 1, 2, 3;

create or replace function count_campaign_calls() returns trigger language plpgsql as $$
begin
    if tg_op <> 'INSERT' then
        insert into campaign_counts select campaign_id, status, outcome, -count(*), -count(parent_id) from gone
        where campaign_id is not null group by 1, 2, 3;
    end if;
    if tg_op <> 'DELETE' then
        insert into campaign_counts select campaign_id, status, outcome, count(*), count(parent_id) from come
        where campaign_id is not null group by 1, 2, 3;
    end if;
    return null;
end $$;
