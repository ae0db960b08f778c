-- From format 1 to format 2. No row is rewritten. A worker that still calls the old functions denies every event.

ALTER TABLE sixrail_scopes ADD name bytea, ADD expires float8, ADD waits float8, ADD flagged float8;
CREATE INDEX sixrail_scopes_by_expires ON sixrail_scopes (expires) WHERE expires IS NOT NULL;
CREATE INDEX sixrail_scopes_by_waits ON sixrail_scopes (waits) WHERE waits IS NOT NULL;
CREATE INDEX sixrail_scopes_by_flagged ON sixrail_scopes (flagged) WHERE flagged IS NOT NULL;

ALTER TABLE sixrail_rows ADD shelf integer NOT NULL DEFAULT 0;
CREATE INDEX sixrail_resident_rows ON sixrail_rows (scope, place) WHERE shelf = 0;

DROP FUNCTION IF EXISTS sixrail_read, sixrail_commit;

-- Both functions take JSON, with bytes in base64, so that a call is one parameter and one round trip.
-- They read it as jsonb, since each ->> on json parses the text again.
-- They forbid table scans, because a plan made while the tables were small is kept as they grow.

-- STABLE gives every statement in it one snapshot.
CREATE FUNCTION sixrail_read_2(cursors json, page integer)
RETURNS TABLE (scope_id bytea, scope_epoch text, scope_commits bigint, row_place bigint, row_sealed bytea)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    seen jsonb;
    after bigint;
    wanted integer;
BEGIN
    FOR seen IN SELECT jsonb_array_elements(cursors::jsonb) LOOP
        scope_id := decode(seen ->> 0, 'base64');
        SELECT epoch, commits INTO scope_epoch, scope_commits FROM sixrail_scopes WHERE id = scope_id;
        CONTINUE WHEN NOT FOUND;
        after := CASE WHEN scope_epoch = seen ->> 1 THEN (seen ->> 2)::bigint ELSE 0 END;
        wanted := CASE WHEN scope_epoch = seen ->> 1 THEN (seen ->> 3)::integer ELSE 0 END;
        IF wanted = 0 THEN
            RETURN QUERY SELECT scope_id, scope_epoch, scope_commits, place, sealed FROM sixrail_rows
                WHERE scope = scope_id AND place > after AND shelf = 0 ORDER BY place LIMIT page;
        ELSE
            RETURN QUERY SELECT scope_id, scope_epoch, scope_commits, place, sealed FROM sixrail_rows
                WHERE scope = scope_id AND place > after AND (wanted < 0 OR shelf IN (0, wanted))
                ORDER BY place LIMIT page;
        END IF;
        IF NOT FOUND THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION sixrail_commit_2(swaps json, new_rows json) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    swap jsonb;
BEGIN
    FOR swap IN SELECT jsonb_array_elements(swaps::jsonb) LOOP
        IF swap ->> 1 = '' THEN
            INSERT INTO sixrail_scopes VALUES (
                decode(swap ->> 0, 'base64'), swap ->> 3, (swap ->> 4)::bigint,
                decode(swap ->> 5, 'base64'), (swap ->> 6)::float8, decode(swap ->> 7, 'base64'),
                (swap ->> 8)::float8, (swap ->> 9)::float8, (swap ->> 10)::float8
            ) ON CONFLICT DO NOTHING;
        ELSE
            UPDATE sixrail_scopes SET
                epoch = swap ->> 3, commits = (swap ->> 4)::bigint,
                owner = coalesce(decode(swap ->> 5, 'base64'), owner), written = (swap ->> 6)::float8,
                name = decode(swap ->> 7, 'base64'), expires = (swap ->> 8)::float8,
                waits = coalesce((swap ->> 9)::float8, waits), flagged = coalesce((swap ->> 10)::float8, flagged)
            WHERE id = decode(swap ->> 0, 'base64') AND epoch = swap ->> 1 AND commits = (swap ->> 2)::bigint;
        END IF;
        IF NOT FOUND THEN
            RAISE serialization_failure;  -- undoes the swaps before this one
        END IF;
    END LOOP;
    INSERT INTO sixrail_rows
        SELECT decode(r ->> 0, 'base64'), decode(r ->> 1, 'base64'), (r ->> 2)::bigint, decode(r ->> 3, 'base64'),
            (r ->> 4)::integer
        FROM (SELECT json_array_elements(new_rows)::jsonb AS r) one_by_one  -- a jsonb value holds at most 256 MB
        ON CONFLICT (id) DO UPDATE SET place = excluded.place, sealed = excluded.sealed, shelf = excluded.shelf;
    RETURN true;
EXCEPTION WHEN serialization_failure OR deadlock_detected THEN
    RETURN false;
END $$;
