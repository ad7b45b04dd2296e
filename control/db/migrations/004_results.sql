alter table calls
    add column profile_version text,  -- of the profile's files, when the call was last dialled or answered
    add column analysis jsonb;  -- what a model made of the call afterwards
