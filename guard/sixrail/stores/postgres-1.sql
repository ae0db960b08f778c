-- The tables of format 1.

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
