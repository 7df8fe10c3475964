-- +goose Up
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ecosystem TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    file_name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    verdict TEXT NOT NULL,
    summary TEXT NOT NULL,
    recipient TEXT NOT NULL,
    address TEXT NOT NULL,
    seen_by TEXT NOT NULL,
    blocked_at INTEGER NOT NULL
);
CREATE INDEX blocks_by_time ON blocks (blocked_at, id);
CREATE INDEX blocks_by_package ON blocks (name, version, ecosystem);
