-- Spaces, and what each holds. Names in braces stand for this database's roles.

CREATE TABLE tenants (id text PRIMARY KEY, name text NOT NULL, created timestamptz NOT NULL DEFAULT now());

CREATE TABLE spaces (
    id text PRIMARY KEY,
    tenant text NOT NULL REFERENCES tenants ON DELETE CASCADE,
    person text,  -- null for the tenant's shared space
    UNIQUE NULLS NOT DISTINCT (tenant, person)
);

-- What a request's token reaches. After a crash no request is left, so nothing need be logged.
CREATE UNLOGGED TABLE grants (
    token_hash bytea,
    space text,
    writes boolean NOT NULL,
    expires timestamptz NOT NULL,
    PRIMARY KEY (token_hash, space)
);

CREATE TABLE heads (
    space text PRIMARY KEY REFERENCES spaces ON DELETE CASCADE,
    number bigint NOT NULL DEFAULT 0,
    stamp text NOT NULL DEFAULT '',
    floor bigint NOT NULL DEFAULT 0,  -- an index that is behind this can't catch up
    forgot bigint NOT NULL DEFAULT 0,  -- the last commit that forgot or erased something
    size bigint NOT NULL DEFAULT 0  -- of its files and records, in bytes
);

CREATE TABLE commits (
    space text REFERENCES heads ON DELETE CASCADE,
    number bigint,
    stamp text NOT NULL,
    revised bigint NOT NULL,  -- the last commit that changed what this one holds
    PRIMARY KEY (space, number)
);
CREATE INDEX ON commits (space, revised);

CREATE TABLE files (
    space text REFERENCES heads ON DELETE CASCADE,
    path text COLLATE "C",
    folded text COLLATE "C" NOT NULL,
    number bigint NOT NULL,
    data bytea,  -- null once deleted
    modified date NOT NULL DEFAULT current_date,
    PRIMARY KEY (space, path)
);
-- Partial, though they hold every row. Without figures for a space, the planner would also use them to find a path.
CREATE INDEX ON files (space, number) WHERE number > 0;
CREATE INDEX ON files (space, folded) WHERE folded <> '';
CREATE VIEW present WITH (security_invoker) AS SELECT space, path, folded, data, modified FROM files WHERE data IS NOT NULL;

CREATE TABLE records (
    space text REFERENCES heads ON DELETE CASCADE,
    id text,
    number bigint NOT NULL,
    place integer NOT NULL,
    kind text NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (space, id)
);
CREATE INDEX ON records (space, number);

CREATE TABLE events (
    space text REFERENCES heads ON DELETE CASCADE,
    id text,
    number bigint NOT NULL,
    place integer NOT NULL,
    body jsonb NOT NULL,
    PRIMARY KEY (space, id)
);
CREATE INDEX ON events (space, number);

-- Only the broker makes grants, and it can read no content.
GRANT SELECT, INSERT, UPDATE, DELETE ON tenants, spaces, grants TO {broker};
CREATE POLICY brokered ON tenants TO {broker} USING (true);
CREATE POLICY brokered ON spaces TO {broker} USING (true);
CREATE POLICY brokered ON grants TO {broker} USING (true);

-- The serving role sees the grants of the token that it holds, and through them the content.
GRANT SELECT ON grants TO {serving};
CREATE POLICY held ON grants FOR SELECT TO {serving} USING (
    token_hash = sha256(convert_to(current_setting('garner.token', true), 'UTF8')) AND expires > statement_timestamp()
);

CREATE PROCEDURE isolate_by_space(content regclass) LANGUAGE plpgsql AS $$
DECLARE
    reached text := 'space = ANY (ARRAY(SELECT space FROM garner.grants))';
    writable text := 'space = ANY (ARRAY(SELECT space FROM garner.grants WHERE writes))';
BEGIN
    EXECUTE format('CREATE POLICY reads ON %s FOR SELECT TO {serving} USING (%s)', content, reached);
    EXECUTE format('CREATE POLICY adds ON %s FOR INSERT TO {serving} WITH CHECK (%s)', content, writable);
    EXECUTE format('CREATE POLICY alters ON %s FOR UPDATE TO {serving} USING (%s) WITH CHECK (%s)', content, reached, writable);
    EXECUTE format('CREATE POLICY erases ON %s FOR DELETE TO {serving} USING (%s)', content, writable);
END $$;

CALL isolate_by_space('heads');
CALL isolate_by_space('commits');
CALL isolate_by_space('files');
CALL isolate_by_space('records');
CALL isolate_by_space('events');
GRANT SELECT, INSERT, UPDATE ON heads, commits TO {serving};
GRANT SELECT, INSERT, UPDATE, DELETE ON files TO {serving};
GRANT SELECT ON present TO {serving};
GRANT SELECT, INSERT, DELETE ON records TO {serving};
GRANT SELECT, INSERT ON events TO {serving};

-- The operator sees the journal, which holds no content, and whose it is.
GRANT SELECT ON tenants, spaces, events TO {operator};
CREATE POLICY overseen ON tenants FOR SELECT TO {operator} USING (true);
CREATE POLICY overseen ON spaces FOR SELECT TO {operator} USING (true);
CREATE POLICY overseen ON events FOR SELECT TO {operator} USING (true);
