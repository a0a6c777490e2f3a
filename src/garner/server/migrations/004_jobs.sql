-- The queue, and what the operator reads. A job is a kind and a space's id.

{procrastinate}

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['jobs', 'events', 'workers', 'periodic_defers'] LOOP
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO {jobs}', 'procrastinate_' || name);
        EXECUTE format('CREATE POLICY queued ON %I TO {jobs} USING (true)', 'procrastinate_' || name);
    END LOOP;
END $$;
GRANT USAGE ON procrastinate_jobs_id_seq, procrastinate_events_id_seq, procrastinate_periodic_defers_id_seq TO {jobs};
CREATE INDEX ON procrastinate_jobs (queueing_lock) WHERE status = 'failed';

-- The last commit, and the last night, that each space's jobs were queued for.
CREATE TABLE planned (
    space text PRIMARY KEY REFERENCES spaces ON DELETE CASCADE,
    number bigint NOT NULL,
    night date NOT NULL
);
GRANT SELECT, INSERT, UPDATE ON planned TO {jobs};
CREATE POLICY queued ON planned TO {jobs} USING (true);

GRANT SELECT (id, tenant) ON spaces TO {jobs};
GRANT SELECT (space, number) ON heads TO {jobs};
CREATE POLICY watched ON spaces FOR SELECT TO {jobs} USING (true);
CREATE POLICY watched ON heads FOR SELECT TO {jobs} USING (true);

CREATE INDEX events_with_vitals ON events (space, number) WHERE body ? 'vitals';
