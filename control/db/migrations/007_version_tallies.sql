-- Totals for each version of a profile, over the version's whole life.
alter table tally_log add version text;

create table version_tallies (
    tenant text collate "C" not null,  -- '' is the sum of all
    profile text collate "C" not null,
    version text collate "C" not null,
    kind text collate "C" not null,  -- outcome, reading or gap
    label text collate "C" not null,
    n bigint not null,
    first_at timestamptz not null,
    last_at timestamptz not null,
    primary key (tenant, profile, version, kind, label)
) with (fillfactor = 90);

-- The overview's tables by profile and by tenant each read one of these, and no gaps.
drop index tallies_counts;
create index tallies_of_tenant on tallies (span, tenant, start) include (profile, kind, label, n) where kind <> 'gap';
create index tallies_of_profile on tallies (span, profile, start) include (tenant, kind, label, n) where kind <> 'gap';

create or replace function tally_attempt() returns trigger language plpgsql as $$
begin
    insert into tally_log
    select coalesce(new.ended_at, moment()), c.profile, c.tenant, fact.*, c.profile_version
    from calls c, lateral (
        select 'ring', case when new.answered and new.end_reason not in ('voicemail', 'screened', 'unreachable')
                            then 'answered' else 'missed' end, 1
        -- A fault of the trunk's may count against the daily cap, but it is no ring that a customer missed.
        where new.dialled and new.rung and (new.answered or new.end_reason not in ('failed', 'congestion'))
        union all  -- Turns are timed from the answer, so they leave the ringing out.
        select 'minutes', new.route, greatest(1, ceil(coalesce(
            (select max(end_ms) / 1000.0 from turns where attempt_id = new.id),
            extract(epoch from new.ended_at - new.started_at)) / 60))::integer
        where new.answered
        union all
        select 'gap', gap_range(gap_ms), 1 from turns where attempt_id = new.id and gap_ms is not null
        union all
        select 'reading', case when data ->> 'meaning' is null then 'miss' else 'read' end, count(*)::integer
        from events where attempt_id = new.id and kind = 'reading' group by 2) fact
    where c.id = new.call_id and not c.trial;
    return null;
end $$;

create function reason_kind(uuid) returns text language sql stable as $$
    select left(data ->> 'value', 60) from attempts a join events e on attempt_id = a.id
    where a.call_id = $1 and kind = 'field' and data ->> 'name' = 'reason_kind'
    order by a.id desc, e.index desc limit 1 $$;

create or replace function tally_call() returns trigger language plpgsql as $$
begin
    insert into tally_log
    select coalesce(finished_at, moment()), new.profile, new.tenant, kind, coalesce(label, ''), n, new.profile_version
    from (values (old.status, old.finished_at, old.outcome, -1), (new.status, new.finished_at, new.outcome, 1))
         as change (status, finished_at, outcome, n),
         lateral (select 'outcome', outcome
                  union all select 'reason', reason_kind(new.id) where outcome = 'cancelled') fact (kind, label)
    where status = 'done' and not new.trial;
    insert into call_words
    select new.id, words_of(left(concat_ws(' ',
        right(new.phone, 4), right(new.phone, 5), new.reference,
        (select string_agg(value, ' ') from jsonb_each_text(new.payload)),
        (select string_agg(text, ' ') from attempts a join turns on attempt_id = a.id
         where a.call_id = new.id and role = 'caller')), 20000))
        || array_remove(array['profile=' || left(new.profile, 255), 'tenant=' || new.tenant,
                              'outcome=' || left(new.outcome, 255), 'campaign_id=' || new.campaign_id,
                              'kind=' || case when new.trial then 'trial' else new.direction end], null)
    on conflict (call_id) do update set words = excluded.words;
    return null;
end $$;
