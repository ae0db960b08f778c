CREATE TABLE sixrail_store (header text NOT NULL);

CREATE TABLE sixrail_scopes (
    id bytea PRIMARY KEY,
    epoch text NOT NULL,
    commits bigint NOT NULL,
    owner bytea,
    written double precision
) WITH (fillfactor = 70);
CREATE INDEX sixrail_scopes_by_owner ON sixrail_scopes (owner) WHERE owner IS NOT NULL;

CREATE TABLE sixrail_rows (
    id bytea PRIMARY KEY,
    scope bytea NOT NULL REFERENCES sixrail_scopes ON DELETE CASCADE,
    place bigint NOT NULL,
    sealed bytea NOT NULL
);
ALTER TABLE sixrail_rows ALTER sealed SET STORAGE EXTERNAL;  -- ciphertext does not compress
CREATE INDEX sixrail_rows_by_place ON sixrail_rows (scope, place);

-- Both functions take JSON, with bytes in base64, so that a call is one parameter and one round trip.
-- They read it as jsonb, since each ->> on json parses the text again.
-- They forbid table scans, because a plan made while the tables were small is kept as they grow.

-- STABLE gives every statement in it one snapshot.
CREATE FUNCTION sixrail_read(cursors json, page integer)
RETURNS TABLE (scope_id bytea, scope_epoch text, scope_commits bigint, row_place bigint, row_sealed bytea)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    seen jsonb;
    after bigint;
BEGIN
    FOR seen IN SELECT jsonb_array_elements(cursors::jsonb) LOOP
        scope_id := decode(seen ->> 0, 'base64');
        SELECT epoch, commits INTO scope_epoch, scope_commits FROM sixrail_scopes WHERE id = scope_id;
        CONTINUE WHEN NOT FOUND;
        after := CASE WHEN scope_epoch = seen ->> 1 THEN (seen ->> 2)::bigint ELSE 0 END;
        RETURN QUERY SELECT scope_id, scope_epoch, scope_commits, place, sealed
            FROM sixrail_rows WHERE scope = scope_id AND place > after ORDER BY place LIMIT page;
        IF NOT FOUND THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION sixrail_commit(swaps json, new_rows json) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    swap jsonb;
BEGIN
    FOR swap IN SELECT jsonb_array_elements(swaps::jsonb) LOOP
        IF swap ->> 1 = '' THEN
            INSERT INTO sixrail_scopes VALUES (
                decode(swap ->> 0, 'base64'), swap ->> 3, (swap ->> 4)::bigint,
                decode(swap ->> 5, 'base64'), (swap ->> 6)::double precision
            ) ON CONFLICT DO NOTHING;
        ELSE
            UPDATE sixrail_scopes SET
                epoch = swap ->> 3, commits = (swap ->> 4)::bigint,
                owner = coalesce(decode(swap ->> 5, 'base64'), owner), written = (swap ->> 6)::double precision
            WHERE id = decode(swap ->> 0, 'base64') AND epoch = swap ->> 1 AND commits = (swap ->> 2)::bigint;
        END IF;
        IF NOT FOUND THEN
            RAISE serialization_failure;  -- undoes the swaps before this one
        END IF;
    END LOOP;
    INSERT INTO sixrail_rows
        SELECT decode(r ->> 0, 'base64'), decode(r ->> 1, 'base64'), (r ->> 2)::bigint, decode(r ->> 3, 'base64')
        FROM (SELECT json_array_elements(new_rows)::jsonb AS r) one_by_one  -- a jsonb value holds at most 256 MB
        ON CONFLICT (id) DO UPDATE SET place = excluded.place, sealed = excluded.sealed;
    RETURN true;
EXCEPTION WHEN serialization_failure OR deadlock_detected THEN
    RETURN false;
END $$;
