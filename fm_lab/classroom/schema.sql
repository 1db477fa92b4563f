-- Schema version 1. docs/classroom.md documents it. Times are seconds since the Unix epoch.
CREATE TABLE class (
    teacher_token TEXT NOT NULL,
    secret TEXT NOT NULL
) STRICT;

-- At most one row: the current poll.
CREATE TABLE polls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page TEXT NOT NULL,
    questions TEXT NOT NULL,
    round INTEGER NOT NULL,
    stage TEXT NOT NULL,
    opened_at REAL NOT NULL
) STRICT;

CREATE TABLE votes (
    poll_id INTEGER NOT NULL REFERENCES polls ON DELETE CASCADE,
    round INTEGER NOT NULL,
    voter_key TEXT NOT NULL,
    option INTEGER NOT NULL,
    PRIMARY KEY (poll_id, round, voter_key)
) STRICT, WITHOUT ROWID;

-- At most one row: the page that "Follow the teacher" opens.
CREATE TABLE teacher_location (
    page TEXT NOT NULL,
    query TEXT NOT NULL,
    updated_at REAL NOT NULL
) STRICT;

CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    task_keys TEXT NOT NULL,
    due_at REAL NOT NULL,
    attempt_limit INTEGER NOT NULL,
    created_at REAL NOT NULL
) STRICT;

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    recovery_code TEXT,
    first_assignment_id TEXT REFERENCES assignments ON DELETE SET NULL
) STRICT;

CREATE TABLE browsers (
    browser_key TEXT PRIMARY KEY,
    student_id TEXT NOT NULL REFERENCES students ON DELETE CASCADE
) STRICT;

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    assignment_id TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    student_id TEXT NOT NULL REFERENCES students,
    task_key TEXT NOT NULL,
    answer TEXT NOT NULL,
    is_correct INTEGER NOT NULL,
    mistake_key TEXT NOT NULL,
    feedback TEXT NOT NULL,
    submitted_at REAL NOT NULL
) STRICT;

CREATE INDEX attempts_by_student ON attempts (student_id, assignment_id, task_key);
