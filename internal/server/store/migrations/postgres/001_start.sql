-- Times are milliseconds since 1970, so that both databases take the same queries.

-- +goose Up
CREATE TABLE decisions (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at BIGINT NOT NULL,
    undone_by TEXT NOT NULL DEFAULT '',
    undone_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE scans (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    ecosystem TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    file_name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    former TEXT,
    submitted_by TEXT NOT NULL,
    submitted_at BIGINT NOT NULL,
    round INTEGER NOT NULL DEFAULT 1,
    state TEXT NOT NULL DEFAULT 'queued',
    review TEXT NOT NULL DEFAULT '',
    verdict TEXT NOT NULL DEFAULT '',
    complete BOOLEAN NOT NULL DEFAULT FALSE,
    worst_verdict TEXT NOT NULL DEFAULT '',
    thousandths INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    payload TEXT NOT NULL DEFAULT '',
    search TEXT NOT NULL,
    sole_file TEXT NOT NULL DEFAULT '',
    knowledge TEXT NOT NULL DEFAULT '',
    judged_at BIGINT NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'none',
    decision_id BIGINT REFERENCES decisions
);
CREATE INDEX scans_by_status ON scans (status, thousandths, id);
CREATE INDEX scans_by_package ON scans (name, version, ecosystem);
CREATE INDEX scans_by_payload ON scans (payload) WHERE payload <> '';
CREATE INDEX scans_queued ON scans (submitted_at) WHERE state = 'queued';
CREATE INDEX scans_in_review ON scans (id) WHERE review = 'queued';

CREATE TABLE reports (
    scan_id BIGINT PRIMARY KEY REFERENCES scans ON DELETE CASCADE,
    json BYTEA NOT NULL
);

CREATE TABLE results (
    scan_id BIGINT NOT NULL REFERENCES scans ON DELETE CASCADE,
    round INTEGER NOT NULL,
    stage TEXT NOT NULL,
    verdict TEXT NOT NULL,
    judged_at BIGINT NOT NULL,
    PRIMARY KEY (scan_id, round, stage)
);
CREATE INDEX results_by_time ON results (judged_at);

CREATE TABLE artifacts (
    scan_id BIGINT NOT NULL REFERENCES scans ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (scan_id, sha256)
);
CREATE INDEX artifacts_by_hash ON artifacts (sha256);

CREATE TABLE archives (
    scan_id BIGINT PRIMARY KEY REFERENCES scans ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BYTEA NOT NULL
);

CREATE TABLE decided (
    scan_id BIGINT NOT NULL REFERENCES scans,
    decision_id BIGINT NOT NULL REFERENCES decisions,
    PRIMARY KEY (scan_id, decision_id)
);
CREATE INDEX decided_by_decision ON decided (decision_id);

CREATE TABLE deliveries (
    sha256 TEXT NOT NULL,
    recipient TEXT NOT NULL,
    address TEXT NOT NULL,
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (sha256, recipient, address)
);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX tokens_in_force ON tokens (name) WHERE revoked_at = 0;

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL REFERENCES tokens,
    expires_at BIGINT NOT NULL
);

CREATE TABLE feeds (
    ecosystem TEXT PRIMARY KEY,
    address TEXT NOT NULL,
    position TEXT NOT NULL,
    caught_up_at BIGINT NOT NULL,
    gaps INTEGER NOT NULL
);

CREATE TABLE model_spending (
    day TEXT PRIMARY KEY,
    tokens BIGINT NOT NULL
);

CREATE TABLE revision (number BIGINT NOT NULL);
INSERT INTO revision VALUES (1);
