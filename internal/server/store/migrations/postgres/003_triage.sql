-- +goose Up
ALTER TABLE scans ADD COLUMN changes INTEGER NOT NULL DEFAULT 1;
ALTER TABLE scans ADD COLUMN hosts TEXT NOT NULL DEFAULT '';
ALTER TABLE scans ADD COLUMN indexed BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX scans_to_index ON scans (id) WHERE NOT indexed;
CREATE INDEX scans_in_triage ON scans (status, payload, id, decision_id, thousandths, verdict, ecosystem, source) WHERE status <> 'none';
CREATE INDEX scans_by_time ON scans (judged_at, verdict);
DROP INDEX results_by_time;
CREATE INDEX decisions_by_author ON decisions (decided_by, id);
CREATE INDEX deliveries_by_time ON deliveries (last_at);
CREATE INDEX deliveries_by_recipient ON deliveries (recipient);
CREATE INDEX blocks_by_recipient ON blocks (recipient);

-- These joined packages whose code differs. Each is worked out again from the kept archive.
UPDATE scans SET payload = '' WHERE payload <> '';

CREATE TABLE layers (
    scan_id BIGINT PRIMARY KEY REFERENCES scans ON DELETE CASCADE,
    json BYTEA NOT NULL
);

CREATE TABLE other_archives (
    scan_id BIGINT NOT NULL REFERENCES scans ON DELETE CASCADE,
    former BOOLEAN NOT NULL,
    name TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (scan_id, former, name)
);

CREATE TABLE batches (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    submitted_by TEXT NOT NULL,
    submitted_at BIGINT NOT NULL
);

CREATE TABLE batch_lines (
    batch_id BIGINT NOT NULL REFERENCES batches ON DELETE CASCADE,
    number INTEGER NOT NULL,
    target TEXT NOT NULL,
    scan_id BIGINT REFERENCES scans ON DELETE SET NULL,
    earlier BOOLEAN NOT NULL,
    PRIMARY KEY (batch_id, number)
);
CREATE INDEX batch_lines_by_scan ON batch_lines (scan_id);

CREATE TABLE provider_sessions (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- How many scans have each verdict, by the half hour in which they were last judged.
CREATE TABLE tallies (
    start_at BIGINT NOT NULL,
    verdict TEXT NOT NULL,
    scans INTEGER NOT NULL,
    PRIMARY KEY (start_at, verdict)
);
INSERT INTO tallies SELECT judged_at / 1800000 * 1800000, verdict, count(*) FROM scans WHERE verdict <> '' GROUP BY 1, 2;

-- The trigger waits for the commit, so that the present half hour's row is locked only briefly.
-- Rows are locked in one order, so that two results cannot deadlock.
-- +goose StatementBegin
CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO tallies SELECT judged_at / 1800000 * 1800000, verdict, sum(change)
        FROM (VALUES (old.judged_at, old.verdict, -1), (new.judged_at, new.verdict, 1)) AS changes (judged_at, verdict, change)
        WHERE verdict <> '' GROUP BY 1, 2 ORDER BY 1, 2
        ON CONFLICT (start_at, verdict) DO UPDATE SET scans = tallies.scans + excluded.scans;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE CONSTRAINT TRIGGER tally AFTER UPDATE OF verdict, judged_at OR DELETE ON scans INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tally();

-- Without the extension a search finds the same, more slowly.
-- +goose StatementBegin
DO $$ BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX scans_by_trigram ON scans USING gin (search gin_trgm_ops);
EXCEPTION WHEN insufficient_privilege OR undefined_file OR undefined_object OR feature_not_supported THEN
    RAISE WARNING 'searches will be slow, as pg_trgm cannot be used: %', SQLERRM;
END $$;
-- +goose StatementEnd
ANALYZE scans;
