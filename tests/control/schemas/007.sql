\restrict haanji
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.count_campaign_calls() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.erase_rows_of_calls() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    delete from campaign_rows r using gone
    where r.campaign_id = gone.campaign_id and r.first_row = gone.campaign_row and gone.parent_id is null;
    return null;
end $$;
CREATE FUNCTION public.erase_rows_of_campaign() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    delete from campaign_rows where campaign_id = old.id;
    return null;
end $$;
CREATE FUNCTION public.follow_up_attempt() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    perform note_follow_up(calls) from calls where id = new.call_id;
    return null;
end $$;
CREATE FUNCTION public.follow_up_call() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    perform note_follow_up(new);
    return null;
end $$;
CREATE FUNCTION public.follow_up_escalation() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    perform note_escalation(new);
    return null;
end $$;
CREATE FUNCTION public.gap_range(gap_ms integer) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    select case when gap_ms < 500 then greatest(gap_ms, 0) / 10 * 10 + 5
                when gap_ms < 2000 then gap_ms / 50 * 50 + 25
                else least(gap_ms, 10000) / 500 * 500 + 250 end::text $$;
CREATE FUNCTION public.moment() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$select statement_timestamp()$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.audit (
    id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    call_id uuid NOT NULL,
    attempt_id uuid NOT NULL,
    profile text NOT NULL,
    phone text NOT NULL,
    tool text NOT NULL,
    key text NOT NULL,
    status text NOT NULL,
    guardrail text,
    entry jsonb NOT NULL
);
CREATE FUNCTION public.note_escalation(a public.audit) RETURNS void
    LANGUAGE sql
    AS $$
    insert into follow_ups (subject, call_id, tenant, profile, kind, created_at)
    select a.id, id, tenant, profile, 'escalation', a.at from calls
    where id = a.call_id and a.guardrail is distinct from 'duplicate_request' on conflict do nothing $$;
CREATE TABLE public.calls (
    id uuid NOT NULL,
    profile text NOT NULL,
    tenant text,
    reference text,
    key text COLLATE pg_catalog."C",
    phone text NOT NULL COLLATE pg_catalog."C",
    lang text NOT NULL,
    zone text,
    direction text DEFAULT 'outbound'::text NOT NULL,
    trial boolean DEFAULT false NOT NULL,
    payload jsonb DEFAULT '{}'::jsonb NOT NULL,
    parent_id uuid,
    campaign_id uuid,
    campaign_row integer,
    status text NOT NULL,
    reason text,
    outcome text,
    outcome_attempt uuid,
    callback_at timestamp with time zone,
    max_attempts smallint DEFAULT 1 NOT NULL,
    backoff_s real DEFAULT 0 NOT NULL,
    retry_hangup boolean DEFAULT false NOT NULL,
    failed_routes text[] DEFAULT '{}'::text[] NOT NULL,
    due_at timestamp with time zone DEFAULT public.moment() NOT NULL,
    expires_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT public.moment() NOT NULL,
    finished_at timestamp with time zone,
    lane text GENERATED ALWAYS AS ((COALESCE((campaign_id)::text, profile) ||
CASE
    WHEN (parent_id IS NULL) THEN ''::text
    ELSE '/back'::text
END)) STORED NOT NULL COLLATE pg_catalog."C",
    profile_version text,
    analysis jsonb,
    CONSTRAINT calls_direction_check CHECK ((direction = ANY (ARRAY['outbound'::text, 'inbound'::text]))),
    CONSTRAINT calls_status_check CHECK ((status = ANY (ARRAY['queued'::text, 'active'::text, 'done'::text, 'cancelled'::text, 'dry_run'::text])))
);
CREATE FUNCTION public.note_follow_up(c public.calls) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.reason_kind(uuid) RETURNS text
    LANGUAGE sql STABLE
    AS $_$
    select left(data ->> 'value', 60) from attempts a join events e on attempt_id = a.id
    where a.call_id = $1 and kind = 'field' and data ->> 'name' = 'reason_kind'
    order by a.id desc, e.index desc limit 1 $_$;
CREATE FUNCTION public.tally_attempt() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.tally_call() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.words_of(said text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$
    select array(select distinct left(word, 40)
                 from regexp_split_to_table(lower(said), '[\s!-/:-@\[-`{-~।॥‘’“”…]+') word where word <> '') $$;
CREATE TABLE public.access_keys (
    id uuid NOT NULL,
    name text NOT NULL,
    hash bytea NOT NULL,
    role text NOT NULL,
    tenant text,
    created_at timestamp with time zone DEFAULT public.moment() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT access_keys_role_check CHECK ((role = ANY (ARRAY['owner'::text, 'operator'::text, 'viewer'::text])))
);
CREATE TABLE public.approvals (
    id uuid NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    decided_by text,
    note text,
    decided_at timestamp with time zone,
    result_id uuid,
    CONSTRAINT approvals_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'approved'::text, 'rejected'::text])))
);
CREATE TABLE public.attempts (
    id uuid NOT NULL,
    call_id uuid NOT NULL,
    phone text COLLATE pg_catalog."C",
    route text NOT NULL,
    dialled boolean NOT NULL,
    lease_until timestamp with time zone,
    hangup_requested boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    end_reason text,
    detail text DEFAULT ''::text NOT NULL,
    rung boolean DEFAULT true NOT NULL,
    answered boolean DEFAULT false NOT NULL,
    outcome_sequence integer DEFAULT '-1'::integer NOT NULL,
    report jsonb DEFAULT '{}'::jsonb NOT NULL,
    recording text,
    recording_node text
);
CREATE TABLE public.call_words (
    call_id uuid NOT NULL,
    words text[] NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.campaign_counts (
    campaign_id uuid NOT NULL,
    status text NOT NULL,
    outcome text,
    n integer NOT NULL,
    callbacks integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.campaign_rows (
    campaign_id uuid NOT NULL,
    number integer NOT NULL,
    first_row integer NOT NULL,
    cells text NOT NULL,
    left_out text,
    reason text,
    CONSTRAINT campaign_rows_left_out_check CHECK ((left_out = ANY (ARRAY['refused'::text, 'skipped'::text, 'repeated'::text])))
);
CREATE TABLE public.campaigns (
    id uuid NOT NULL,
    profile text NOT NULL,
    name text NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    fields text[] NOT NULL,
    accepted integer DEFAULT 0 NOT NULL,
    repeated integer DEFAULT 0 NOT NULL,
    refused integer DEFAULT 0 NOT NULL,
    problems jsonb DEFAULT '[]'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT public.moment() NOT NULL,
    header text[] DEFAULT '{}'::text[] NOT NULL,
    skipped integer DEFAULT 0 NOT NULL,
    tenant text,
    CONSTRAINT campaigns_state_check CHECK ((state = ANY (ARRAY['running'::text, 'paused'::text, 'cancelled'::text, 'dry_run'::text])))
);
CREATE TABLE public.do_not_call (
    phone text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT public.moment() NOT NULL
);
CREATE TABLE public.ended_sessions (
    id uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.eval_runs (
    id uuid NOT NULL,
    at timestamp with time zone DEFAULT public.moment() NOT NULL,
    report jsonb NOT NULL
);
CREATE TABLE public.events (
    attempt_id uuid NOT NULL,
    index integer NOT NULL,
    kind text NOT NULL,
    at_ms integer,
    data jsonb NOT NULL
);
CREATE TABLE public.follow_ups (
    id bigint NOT NULL,
    subject uuid NOT NULL,
    call_id uuid NOT NULL,
    tenant text,
    profile text NOT NULL,
    kind text NOT NULL,
    signs integer DEFAULT 1 NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    note text DEFAULT ''::text NOT NULL,
    changed_by text,
    changed_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT follow_ups_kind_check CHECK ((kind = ANY (ARRAY['escalation'::text, 'correction'::text, 'hand_over'::text, 'bad_number'::text, 'question'::text, 'remark'::text]))),
    CONSTRAINT follow_ups_status_check CHECK ((status = ANY (ARRAY['open'::text, 'done'::text])))
);
ALTER TABLE public.follow_ups ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.follow_ups_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.held_channels (
    worker uuid NOT NULL,
    channels jsonb NOT NULL,
    lease_until timestamp with time zone NOT NULL
);
CREATE TABLE public.kept (
    profile text NOT NULL,
    name text NOT NULL,
    value jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.migrations (
    number integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    kind text NOT NULL,
    call_id uuid,
    data jsonb DEFAULT '{}'::jsonb NOT NULL,
    node text,
    series text,
    status text DEFAULT 'pending'::text NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    error text,
    lease_until timestamp with time zone,
    due_at timestamp with time zone DEFAULT public.moment() NOT NULL,
    created_at timestamp with time zone DEFAULT public.moment() NOT NULL,
    delivered_at timestamp with time zone,
    CONSTRAINT outbox_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'delivered'::text, 'failed'::text])))
);
ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.routes (
    name text NOT NULL,
    last_dial_at timestamp with time zone NOT NULL,
    rest_until timestamp with time zone
);
CREATE TABLE public.tallies (
    span text NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    start timestamp with time zone NOT NULL,
    profile text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    n bigint NOT NULL,
    CONSTRAINT tallies_span_check CHECK ((span = ANY (ARRAY['hour'::text, 'day'::text])))
)
WITH (fillfactor='90');
CREATE TABLE public.tally_log (
    at timestamp with time zone NOT NULL,
    profile text NOT NULL,
    tenant text,
    kind text NOT NULL,
    label text NOT NULL,
    n integer NOT NULL,
    version text
);
CREATE TABLE public.turns (
    attempt_id uuid NOT NULL,
    index integer NOT NULL,
    role text NOT NULL,
    text text NOT NULL,
    lang text,
    confidence double precision,
    start_ms integer,
    end_ms integer,
    interrupted boolean NOT NULL,
    tool_name text,
    tool_arguments jsonb,
    tool_result jsonb,
    gap_ms integer,
    timing jsonb,
    CONSTRAINT turns_role_check CHECK ((role = ANY (ARRAY['agent'::text, 'caller'::text, 'tool'::text])))
);
CREATE TABLE public.version_tallies (
    tenant text NOT NULL COLLATE pg_catalog."C",
    profile text NOT NULL COLLATE pg_catalog."C",
    version text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    n bigint NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_at timestamp with time zone NOT NULL
)
WITH (fillfactor='90');
CREATE TABLE public.withdrawn (
    reference text NOT NULL,
    tenant text NOT NULL,
    profile text NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone DEFAULT public.moment() NOT NULL
);
COPY public.access_keys (id, name, hash, role, tenant, created_at, revoked_at) FROM stdin;
\.
COPY public.approvals (id, status, decided_by, note, decided_at, result_id) FROM stdin;
01a2d7a3-8b06-7f76-8b61-3e18f44657d3	pending	\N	\N	\N	\N
\.
COPY public.attempts (id, call_id, phone, route, dialled, lease_until, hangup_requested, started_at, ended_at, end_reason, detail, rung, answered, outcome_sequence, report, recording, recording_node) FROM stdin;
01a2d7a3-8b06-7f76-8b61-3e18f44657d3	01a2d7a3-8af9-7010-8d18-927da7afe251	+919800000001	main	t	\N	f	2027-01-02 06:30:00+00	2027-01-02 06:30:00.007422+00	completed		t	t	0	{}	2027/01/02/01a2d7a3-8b06-7f76-8b61-3e18f44657d3.flac	01a2d7a3-8854-7020-8611-85ac39a701f9
01a2d7a3-8b30-7782-8003-b47264007051	01a2d7a3-8b2c-7fc7-8d4c-3c842e6c0cd5	+919800000002	main	t	\N	f	2027-01-02 06:30:00+00	2027-01-02 06:30:00.002374+00	completed		t	t	0	{}	\N	\N
01a2d7a3-8b49-7699-879c-e5490ac1c31c	01a2d7a3-8b44-77a2-8af0-10fbcd9b1506	+919800000003	main	t	\N	f	2027-01-02 06:30:00+00	2027-01-02 06:30:00.000133+00	busy		t	f	-1	{}	\N	\N
\.
COPY public.audit (id, at, call_id, attempt_id, profile, phone, tool, key, status, guardrail, entry) FROM stdin;
01a2d7a3-8b06-7f76-8b61-3e18f44657d3	2027-01-02 06:30:00+00	01a2d7a3-8af9-7010-8d18-927da7afe251	01a2d7a3-8b06-7f76-8b61-3e18f44657d3	cod-confirm	+919800000001	confirm_order		done	\N	{}
\.
COPY public.call_words (call_id, words) FROM stdin;
01a2d7a3-8af9-7010-8d18-927da7afe251	{yes,n,हाँ,00001,asha,watch,2350,0001,1,pune,जी,profile=cod-confirm,tenant=demo,outcome=confirmed,kind=outbound}
01a2d7a3-8b2c-7fc7-8d4c-3c842e6c0cd5	{2,0002,asha,00002,watch,2350,1,pune,profile=cod-confirm,tenant=demo,outcome=callback,kind=outbound}
\.
COPY public.calls (id, profile, tenant, reference, key, phone, lang, zone, direction, trial, payload, parent_id, campaign_id, campaign_row, status, reason, outcome, outcome_attempt, callback_at, max_attempts, backoff_s, retry_hangup, failed_routes, due_at, expires_at, created_at, finished_at, profile_version, analysis) FROM stdin;
01a2d7a3-8af9-7010-8d18-927da7afe251	cod-confirm	demo	#1	+919800000001	+919800000001	hi-IN	\N	outbound	f	{"amount": 2350, "address": "Pune", "product": "Watch", "order_name": "#1", "customer_name": "Asha"}	\N	\N	\N	done	\N	confirmed	01a2d7a3-8b06-7f76-8b61-3e18f44657d3	\N	3	1800	t	{}	2027-01-02 06:30:00+00	2027-01-04 06:30:00+00	2027-01-02 06:30:00+00	2027-01-02 06:30:00+00	4895d131dc	\N
01a2d7a3-8b2c-7fc7-8d4c-3c842e6c0cd5	cod-confirm	demo	#2	+919800000002	+919800000002	hi-IN	\N	outbound	f	{"amount": 2350, "address": "Pune", "product": "Watch", "order_name": "#1", "customer_name": "Asha"}	\N	\N	\N	done	\N	callback	01a2d7a3-8b30-7782-8003-b47264007051	2027-01-02 09:30:00+00	3	1800	t	{}	2027-01-02 06:30:00+00	2027-01-04 06:30:00+00	2027-01-02 06:30:00+00	2027-01-02 06:30:00+00	4895d131dc	\N
01a2d7a3-8b3e-7e62-8e14-160269bf5266	cod-confirm	demo	#2	\N	+919800000002	hi-IN	\N	outbound	f	{"amount": 2350, "address": "Pune", "product": "Watch", "order_name": "#1", "customer_name": "Asha"}	01a2d7a3-8b2c-7fc7-8d4c-3c842e6c0cd5	\N	\N	queued	\N	\N	\N	\N	3	1800	t	{}	2027-01-02 09:30:00+00	2027-01-03 09:30:00+00	2027-01-02 06:30:00+00	\N	\N	\N
01a2d7a3-8b44-77a2-8af0-10fbcd9b1506	cod-confirm	demo	#3	+919800000003	+919800000003	hi-IN	\N	outbound	f	{"amount": 2350, "address": "Pune", "product": "Watch", "order_name": "#1", "customer_name": "Asha"}	\N	\N	\N	queued	busy	\N	\N	\N	3	1800	t	{}	2027-01-02 07:00:00+00	2027-01-04 06:30:00+00	2027-01-02 06:30:00+00	\N	4895d131dc	\N
\.
COPY public.campaign_counts (campaign_id, status, outcome, n, callbacks) FROM stdin;
b95accc9-2fcb-461f-89b7-6a06ac4c5841	done	confirmed	1	0
\.
COPY public.campaign_rows (campaign_id, number, first_row, cells, left_out, reason) FROM stdin;
\.
COPY public.campaigns (id, profile, name, state, fields, accepted, repeated, refused, problems, created_at, header, skipped, tenant) FROM stdin;
b95accc9-2fcb-461f-89b7-6a06ac4c5841	cod-confirm	Diwali	running	{amount}	0	0	0	[]	2027-01-02 06:30:00+00	{}	0	\N
\.
COPY public.do_not_call (phone, created_at) FROM stdin;
+919800000004	2027-01-02 06:30:00+00
\.
COPY public.ended_sessions (id, expires_at) FROM stdin;
\.
COPY public.eval_runs (id, at, report) FROM stdin;
a97c48d1-876a-44d0-991f-633a48a622d5	2027-01-02 06:30:00+00	{"readiness": "ready"}
\.
COPY public.events (attempt_id, index, kind, at_ms, data) FROM stdin;
01a2d7a3-8b06-7f76-8b61-3e18f44657d3	0	backchannel	900	{"text": "haan"}
01a2d7a3-8b30-7782-8003-b47264007051	0	backchannel	900	{"text": "haan"}
01a2d7a3-8b49-7699-879c-e5490ac1c31c	0	backchannel	900	{"text": "haan"}
\.
COPY public.follow_ups (id, subject, call_id, tenant, profile, kind, signs, status, note, changed_by, changed_at, created_at) FROM stdin;
\.
COPY public.held_channels (worker, channels, lease_until) FROM stdin;
\.
COPY public.kept (profile, name, value) FROM stdin;
cod-confirm	cursor	{"after": 7}
\.
COPY public.migrations (number, applied_at) FROM stdin;
1	2027-01-02 18:22:28.294463+00
2	2027-01-02 18:22:28.294463+00
3	2027-01-02 18:22:28.294463+00
4	2027-01-02 18:22:28.294463+00
5	2027-01-02 18:22:28.294463+00
6	2027-01-02 18:22:28.294463+00
7	2027-01-02 18:22:28.294463+00
\.
COPY public.outbox (id, kind, call_id, data, node, series, status, tries, error, lease_until, due_at, created_at, delivered_at) FROM stdin;
1	hooks	01a2d7a3-8af9-7010-8d18-927da7afe251	{}	\N	hooks/cod-confirm/demo/#1	pending	0	\N	\N	2027-01-02 06:30:00+00	2027-01-02 06:30:00+00	\N
2	result_webhook	01a2d7a3-8af9-7010-8d18-927da7afe251	{}	\N	result_webhook/cod-confirm/demo/#1	pending	0	\N	\N	2027-01-02 06:30:00+00	2027-01-02 06:30:00+00	\N
3	hooks	01a2d7a3-8b2c-7fc7-8d4c-3c842e6c0cd5	{}	\N	hooks/cod-confirm/demo/#2	pending	0	\N	\N	2027-01-02 06:30:00+00	2027-01-02 06:30:00+00	\N
4	result_webhook	01a2d7a3-8b2c-7fc7-8d4c-3c842e6c0cd5	{}	\N	result_webhook/cod-confirm/demo/#2	pending	0	\N	\N	2027-01-02 06:30:00+00	2027-01-02 06:30:00+00	\N
\.
COPY public.routes (name, last_dial_at, rest_until) FROM stdin;
main	2027-01-02 18:22:29.198647+00	\N
\.
COPY public.tallies (span, tenant, start, profile, kind, label, n) FROM stdin;
\.
COPY public.tally_log (at, profile, tenant, kind, label, n, version) FROM stdin;
2027-01-02 06:30:00.007422+00	cod-confirm	demo	ring	answered	1	4895d131dc
2027-01-02 06:30:00.007422+00	cod-confirm	demo	minutes	main	1	4895d131dc
2027-01-02 06:30:00.007422+00	cod-confirm	demo	gap	245	1	4895d131dc
2027-01-02 06:30:00+00	cod-confirm	demo	outcome	confirmed	1	4895d131dc
2027-01-02 06:30:00.002374+00	cod-confirm	demo	ring	answered	1	4895d131dc
2027-01-02 06:30:00.002374+00	cod-confirm	demo	minutes	main	1	4895d131dc
2027-01-02 06:30:00+00	cod-confirm	demo	outcome	callback	1	4895d131dc
2027-01-02 06:30:00.000133+00	cod-confirm	demo	ring	missed	1	4895d131dc
\.
COPY public.turns (attempt_id, index, role, text, lang, confidence, start_ms, end_ms, interrupted, tool_name, tool_arguments, tool_result, gap_ms, timing) FROM stdin;
01a2d7a3-8b06-7f76-8b61-3e18f44657d3	1	caller	हाँ जी,\t"yes"\n\\N	\N	\N	\N	\N	f	\N	\N	\N	\N	\N
01a2d7a3-8b06-7f76-8b61-3e18f44657d3	0	agent	Shall I confirm it?	\N	\N	\N	900	f	\N	\N	\N	240	\N
\.
COPY public.version_tallies (tenant, profile, version, kind, label, n, first_at, last_at) FROM stdin;
\.
COPY public.withdrawn (reference, tenant, profile, reason, created_at) FROM stdin;
#9	demo	cod-confirm	the order was cancelled	2027-01-02 06:30:00+00
\.
SELECT pg_catalog.setval('public.follow_ups_id_seq', 1, false);
SELECT pg_catalog.setval('public.outbox_id_seq', 4, true);
ALTER TABLE ONLY public.access_keys
    ADD CONSTRAINT access_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.access_keys
    ADD CONSTRAINT access_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.call_words
    ADD CONSTRAINT call_words_pkey PRIMARY KEY (call_id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.campaign_rows
    ADD CONSTRAINT campaign_rows_pkey PRIMARY KEY (campaign_id, first_row, number);
ALTER TABLE ONLY public.campaigns
    ADD CONSTRAINT campaigns_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.do_not_call
    ADD CONSTRAINT do_not_call_pkey PRIMARY KEY (phone);
ALTER TABLE ONLY public.ended_sessions
    ADD CONSTRAINT ended_sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.eval_runs
    ADD CONSTRAINT eval_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (attempt_id, index);
ALTER TABLE ONLY public.follow_ups
    ADD CONSTRAINT follow_ups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.follow_ups
    ADD CONSTRAINT follow_ups_subject_key UNIQUE (subject);
ALTER TABLE ONLY public.held_channels
    ADD CONSTRAINT held_channels_pkey PRIMARY KEY (worker);
ALTER TABLE ONLY public.kept
    ADD CONSTRAINT kept_pkey PRIMARY KEY (profile, name);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.routes
    ADD CONSTRAINT routes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (span, tenant, profile, start, kind, label);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (attempt_id, index);
ALTER TABLE ONLY public.version_tallies
    ADD CONSTRAINT version_tallies_pkey PRIMARY KEY (tenant, profile, version, kind, label);
ALTER TABLE ONLY public.withdrawn
    ADD CONSTRAINT withdrawn_pkey PRIMARY KEY (reference, tenant, profile);
CREATE UNIQUE INDEX access_keys_name ON public.access_keys USING btree (name, COALESCE(tenant, ''::text)) WHERE (revoked_at IS NULL);
CREATE INDEX approvals_result ON public.approvals USING btree (result_id) WHERE (result_id IS NOT NULL);
CREATE INDEX approvals_status ON public.approvals USING btree (status, id);
CREATE INDEX attempts_call ON public.attempts USING btree (call_id);
CREATE INDEX attempts_open ON public.attempts USING btree (route) WHERE (end_reason IS NULL);
CREATE INDEX attempts_phone ON public.attempts USING btree (phone, started_at);
CREATE INDEX attempts_recorded ON public.attempts USING btree (started_at) WHERE (recording IS NOT NULL);
CREATE INDEX attempts_started ON public.attempts USING btree (started_at);
CREATE INDEX audit_call ON public.audit USING btree (call_id);
CREATE INDEX audit_key ON public.audit USING btree (key, at) WHERE (key <> ''::text);
CREATE INDEX audit_phone ON public.audit USING btree (phone, at);
CREATE INDEX call_words_search ON public.call_words USING gin (words) WITH (gin_pending_list_limit='256');
CREATE UNIQUE INDEX calls_callback ON public.calls USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX calls_campaign ON public.calls USING btree (campaign_id, campaign_row) WHERE (campaign_id IS NOT NULL);
CREATE INDEX calls_created ON public.calls USING btree (created_at);
CREATE INDEX calls_inbound ON public.calls USING btree (id) WHERE ((direction = 'inbound'::text) AND (NOT trial));
CREATE UNIQUE INDEX calls_key ON public.calls USING btree (key, profile) WHERE (key IS NOT NULL);
CREATE INDEX calls_outcome ON public.calls USING btree (outcome, id) WHERE (outcome IS NOT NULL);
CREATE INDEX calls_phone ON public.calls USING btree (phone);
CREATE INDEX calls_profile ON public.calls USING btree (profile, id) WHERE (status = 'done'::text);
CREATE INDEX calls_profile_outcome ON public.calls USING btree (profile, outcome, id) WHERE (outcome IS NOT NULL);
CREATE INDEX calls_queue ON public.calls USING btree (lane, due_at) WHERE (status = 'queued'::text);
CREATE INDEX calls_reference ON public.calls USING btree (reference) WHERE (reference IS NOT NULL);
CREATE INDEX calls_tenant ON public.calls USING btree (tenant, id) WHERE (tenant IS NOT NULL);
CREATE INDEX calls_tenant_outcome ON public.calls USING btree (tenant, outcome, id) WHERE ((outcome IS NOT NULL) AND (tenant IS NOT NULL));
CREATE INDEX calls_tenant_unfinished ON public.calls USING btree (tenant, status, id) WHERE ((status <> 'done'::text) AND (tenant IS NOT NULL));
CREATE INDEX calls_trial ON public.calls USING btree (id) WHERE trial;
CREATE INDEX calls_unfinished ON public.calls USING btree (status, id) WHERE (status <> 'done'::text);
CREATE INDEX campaign_counts_campaign ON public.campaign_counts USING btree (campaign_id);
CREATE INDEX follow_ups_call ON public.follow_ups USING btree (call_id);
CREATE INDEX follow_ups_kind ON public.follow_ups USING btree (kind, status, id);
CREATE INDEX follow_ups_status ON public.follow_ups USING btree (status, id);
CREATE INDEX follow_ups_tenant ON public.follow_ups USING btree (tenant, status, id) WHERE (tenant IS NOT NULL);
CREATE INDEX outbox_call ON public.outbox USING btree (call_id);
CREATE INDEX outbox_due ON public.outbox USING btree (due_at) WHERE (status = 'pending'::text);
CREATE INDEX outbox_series ON public.outbox USING btree (series, id) WHERE (status = 'pending'::text);
CREATE INDEX outbox_trouble ON public.outbox USING btree (id) WHERE ((error IS NOT NULL) AND (status <> 'delivered'::text));
CREATE INDEX tallies_of_profile ON public.tallies USING btree (span, profile, start) INCLUDE (tenant, kind, label, n) WHERE (kind <> 'gap'::text);
CREATE INDEX tallies_of_tenant ON public.tallies USING btree (span, tenant, start) INCLUDE (profile, kind, label, n) WHERE (kind <> 'gap'::text);
CREATE TRIGGER count_deleted AFTER DELETE ON public.calls REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.count_campaign_calls();
CREATE TRIGGER count_inserted AFTER INSERT ON public.calls REFERENCING NEW TABLE AS come FOR EACH STATEMENT EXECUTE FUNCTION public.count_campaign_calls();
CREATE TRIGGER count_updated AFTER UPDATE ON public.calls REFERENCING OLD TABLE AS gone NEW TABLE AS come FOR EACH STATEMENT EXECUTE FUNCTION public.count_campaign_calls();
CREATE TRIGGER erase_rows AFTER DELETE ON public.calls REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.erase_rows_of_calls();
CREATE TRIGGER erase_rows AFTER DELETE ON public.campaigns FOR EACH ROW EXECUTE FUNCTION public.erase_rows_of_campaign();
CREATE TRIGGER follow_up AFTER UPDATE OF end_reason ON public.attempts FOR EACH ROW WHEN (new.answered) EXECUTE FUNCTION public.follow_up_attempt();
CREATE TRIGGER follow_up AFTER INSERT OR UPDATE OF status ON public.audit FOR EACH ROW WHEN ((new.status = 'escalated'::text)) EXECUTE FUNCTION public.follow_up_escalation();
CREATE TRIGGER follow_up AFTER UPDATE OF status, outcome ON public.calls FOR EACH ROW WHEN ((new.status = 'done'::text)) EXECUTE FUNCTION public.follow_up_call();
CREATE TRIGGER tally AFTER UPDATE OF end_reason ON public.attempts FOR EACH ROW WHEN (((new.end_reason <> 'lost'::text) AND (new.end_reason IS DISTINCT FROM old.end_reason))) EXECUTE FUNCTION public.tally_attempt();
CREATE TRIGGER tally AFTER UPDATE OF status, outcome ON public.calls FOR EACH ROW WHEN ((('done'::text = old.status) OR ('done'::text = new.status))) EXECUTE FUNCTION public.tally_call();
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_id_fkey FOREIGN KEY (id) REFERENCES public.audit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_result_id_fkey FOREIGN KEY (result_id) REFERENCES public.audit(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.call_words
    ADD CONSTRAINT call_words_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_attempt_id_fkey FOREIGN KEY (attempt_id) REFERENCES public.attempts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.follow_ups
    ADD CONSTRAINT follow_ups_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_attempt_id_fkey FOREIGN KEY (attempt_id) REFERENCES public.attempts(id) ON DELETE CASCADE;
\unrestrict haanji
