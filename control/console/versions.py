"""A profile's versions side by side: outcomes, misses and reply gaps over each version's whole life."""

_MOST_VERSIONS = 5

FOLD_VERSIONS = """
insert into version_tallies as known
select whose, profile, version, kind, label, sum(n), min(at), max(at)
from moved, unnest(array['', tenant]) whose
where whose is not null and version is not null and kind in ('outcome', 'reading', 'gap')
group by 1, 2, 3, 4, 5
on conflict (tenant, profile, version, kind, label) do update
set n = known.n + excluded.n, first_at = least(known.first_at, excluded.first_at),
    last_at = greatest(known.last_at, excluded.last_at)"""
"""A statement over `moved`, a batch of the tally log."""

VERSIONS = f"""
with used as (
    select profile, version, min(first_at) as first_at, max(last_at) as last_at,
           coalesce(sum(n) filter (where kind = 'outcome'), 0) as calls,
           coalesce(jsonb_object_agg(label, n) filter (where kind = 'outcome' and n > 0), '{{}}') as outcomes,
           coalesce(sum(n) filter (where kind = 'reading'), 0) as turns,
           coalesce(sum(n) filter (where kind = 'reading' and label = 'miss'), 0) as misses,
           row_number() over (partition by profile order by max(last_at) desc) as age,
           max(max(last_at)) over (partition by profile) as profile_last_at
    from version_tallies where tenant = $1 and $2 in ('', profile) and kind <> 'gap' group by 1, 2)
select coalesce(jsonb_agg(to_jsonb(used) - 'age' - 'profile_last_at' || to_jsonb(gaps)
                          order by profile, age), '[]')
from used, lateral (
    select min(ms) filter (where share >= 0.5) as p50, min(ms) filter (where share >= 0.95) as p95
    from (select label::integer as ms, sum(n) over (order by label::integer) / sum(n) over () as share
          from version_tallies
          where (tenant, profile, version, kind) = ($1, used.profile, used.version, 'gap')) shares) gaps
where age <= {_MOST_VERSIONS} and profile_last_at >= $3::text::timestamptz"""
"""The latest versions of the profiles that had calls since $3, for the tenant $1 and the profile $2."""
