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
    scan_id INTEGER PRIMARY KEY REFERENCES scans ON DELETE CASCADE,
    json BLOB NOT NULL
);

CREATE TABLE other_archives (
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    former BOOLEAN NOT NULL,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (scan_id, former, name)
);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    submitted_by TEXT NOT NULL,
    submitted_at INTEGER NOT NULL
);

CREATE TABLE batch_lines (
    batch_id INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    number INTEGER NOT NULL,
    target TEXT NOT NULL,
    scan_id INTEGER REFERENCES scans ON DELETE SET NULL,
    earlier BOOLEAN NOT NULL,
    PRIMARY KEY (batch_id, number)
);
CREATE INDEX batch_lines_by_scan ON batch_lines (scan_id);

CREATE TABLE provider_sessions (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    expires_at INTEGER NOT NULL
);

-- How many scans have each verdict, by the half hour in which they were last judged.
CREATE TABLE tallies (
    start_at INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    scans INTEGER NOT NULL,
    PRIMARY KEY (start_at, verdict)
);
INSERT INTO tallies SELECT judged_at / 1800000 * 1800000, verdict, count(*) FROM scans WHERE verdict <> '' GROUP BY 1, 2;

-- +goose StatementBegin
CREATE TRIGGER tally_result AFTER UPDATE OF verdict, judged_at ON scans BEGIN
    UPDATE tallies SET scans = scans - 1 WHERE start_at = old.judged_at / 1800000 * 1800000 AND verdict = old.verdict;
    INSERT INTO tallies VALUES (new.judged_at / 1800000 * 1800000, new.verdict, 1) ON CONFLICT DO UPDATE SET scans = scans + 1;
END;
CREATE TRIGGER tally_removal AFTER DELETE ON scans BEGIN
    UPDATE tallies SET scans = scans - 1 WHERE start_at = old.judged_at / 1800000 * 1800000 AND verdict = old.verdict;
END;
-- +goose StatementEnd

CREATE VIRTUAL TABLE trigrams USING fts5(search, content = scans, content_rowid = id, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0);
INSERT INTO trigrams (trigrams) VALUES ('rebuild');

-- +goose StatementBegin
CREATE TRIGGER index_scan AFTER INSERT ON scans BEGIN
    INSERT INTO trigrams (rowid, search) VALUES (new.id, new.search);
END;
CREATE TRIGGER index_change AFTER UPDATE OF search ON scans WHEN old.search <> new.search BEGIN
    INSERT INTO trigrams (trigrams, rowid, search) VALUES ('delete', old.id, old.search);
    INSERT INTO trigrams (rowid, search) VALUES (new.id, new.search);
END;
CREATE TRIGGER index_removal AFTER DELETE ON scans BEGIN
    INSERT INTO trigrams (trigrams, rowid, search) VALUES ('delete', old.id, old.search);
END;
-- +goose StatementEnd
