-- Follow-ups. A row holds none of the caller's words: they are read from the call, so a secret that is
-- masked there later is masked here too.
create table follow_ups (
    id bigint generated always as identity primary key,
    subject uuid not null unique,  -- the call, or the audit row of an escalation
    call_id uuid not null references calls on delete cascade,
    tenant text,
    profile text not null,
    kind text not null
        check (kind in ('escalation', 'correction', 'hand_over', 'bad_number', 'question', 'remark')),
    signs integer not null default 1,  -- how many things call for a person; one more reopens it
    status text not null default 'open' check (status in ('open', 'done')),
    note text not null default '',
    changed_by text,
    changed_at timestamptz,
    created_at timestamptz not null
);
create index follow_ups_call on follow_ups (call_id);
create index follow_ups_status on follow_ups (status, id);
create index follow_ups_kind on follow_ups (kind, status, id);
create index follow_ups_tenant on follow_ups (tenant, status, id) where tenant is not null;

-- A call has one follow-up besides its escalations, of the kind that matters most.
create function note_follow_up(c calls) returns void language plpgsql as $$
declare
    handed_over boolean := c.outcome is not distinct from 'human';
    undiallable boolean := c.status = 'done' and c.outcome is null and c.direction = 'outbound'
        and (c.phone = '' or coalesce(c.reason, '') in ('bad_number', 'country_not_allowed'));
    remarks text[];
    meanings text[];
begin
    select array_agg(data ->> 'why') filter (where kind = 'remark'),
           array_agg(data ->> 'meaning' order by a.id desc, index desc) filter (where kind = 'reading')
    into remarks, meanings
    from attempts a join events on attempt_id = a.id where a.call_id = c.id and kind in ('remark', 'reading');
    -- The caller's last words asked for a person, and the call ended before anything came of it.
    handed_over := handed_over or c.outcome is null and meanings[1] is not distinct from 'human'
        and not exists (select from attempts where call_id = c.id and end_reason = 'transferred');
    if c.trial or not (handed_over or undiallable or remarks is not null) then
        return;
    end if;
    insert into follow_ups as f (subject, call_id, tenant, profile, kind, signs, created_at)
    values (c.id, c.id, c.tenant, c.profile,
            case when 'correction' = any(remarks) or handed_over and 'change' = any(meanings) then 'correction'
                 when undiallable or handed_over and 'wrong_number' = any(meanings) then 'bad_number'
                 when handed_over then 'hand_over'
                 when 'question' = any(remarks) then 'question' else 'remark' end,
            coalesce(cardinality(remarks), 0) + handed_over::integer + undiallable::integer,
            coalesce(c.finished_at, moment()))
    on conflict (subject) do update set kind = excluded.kind, signs = excluded.signs, status = 'open'
    where excluded.signs > f.signs;
end $$;

create function follow_up_call() returns trigger language plpgsql as $$
begin
    perform note_follow_up(new);
    return null;
end $$;
create trigger follow_up after update of status, outcome on calls for each row
when (new.status = 'done') execute function follow_up_call();

-- What was said on an attempt is listed even if the call is then queued again, or called off.
create function follow_up_attempt() returns trigger language plpgsql as $$
begin
    perform note_follow_up(calls) from calls where id = new.call_id;
    return null;
end $$;
create trigger follow_up after update of end_reason on attempts for each row
when (new.answered) execute function follow_up_attempt();

-- An escalation is listed at once, while its call goes on.
create function note_escalation(a audit) returns void language sql as $$
    insert into follow_ups (subject, call_id, tenant, profile, kind, created_at)
    select a.id, id, tenant, profile, 'escalation', a.at from calls
    where id = a.call_id and a.guardrail is distinct from 'duplicate_request' on conflict do nothing $$;

create function follow_up_escalation() returns trigger language plpgsql as $$
begin
    perform note_escalation(new);
    return null;
end $$;
create trigger follow_up after insert or update of status on audit for each row
when (new.status = 'escalated') execute function follow_up_escalation();

do $$
declare
    found record;
begin
    for found in
        select id, finished_at as at, true as is_call from calls
        where status = 'done' and (outcome = 'human' or phone = '' or reason in ('bad_number', 'country_not_allowed'))
        union all select id, at, false from audit where status = 'escalated' order by at
    loop
        if found.is_call then
            perform note_follow_up(calls) from calls where id = found.id;
        else
            perform note_escalation(audit) from audit where id = found.id;
        end if;
    end loop;
end $$;

-- Clients.
create table access_keys (
    id uuid primary key,
    name text not null,
    hash bytea not null unique,  -- SHA-256; a key is random and too long to guess
    role text not null check (role in ('owner', 'operator', 'viewer')),
    tenant text,  -- null: the whole server
    created_at timestamptz not null default moment(),
    revoked_at timestamptz
);
create unique index access_keys_name on access_keys (name, coalesce(tenant, '')) where revoked_at is null;

-- Sessions are signed cookies. One that was signed out is listed here until it would have expired.
create table ended_sessions (
    id uuid primary key,
    expires_at timestamptz not null
);

alter table campaigns add tenant text;
update campaigns set tenant = (select tenant from calls where campaign_id = campaigns.id limit 1);
create index calls_tenant_unfinished on calls (tenant, status, id) where status <> 'done' and tenant is not null;
