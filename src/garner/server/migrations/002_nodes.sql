-- What nodes share, so that each one's disk is only a cache.

-- A node asks which of the spaces on its disk have forgotten something since it last looked.
GRANT SELECT (space, forgot) ON heads TO {broker};
CREATE POLICY swept ON heads FOR SELECT TO {broker} USING (true);

CREATE TABLE vectors (
    space text REFERENCES heads ON DELETE CASCADE,
    model text,
    key bytea,
    vector bytea NOT NULL,
    PRIMARY KEY (space, model, key)
);

CREATE TABLE questions (
    space text REFERENCES heads ON DELETE CASCADE,
    at timestamptz DEFAULT clock_timestamp(),
    id uuid DEFAULT gen_random_uuid(),  -- a sequence would tell how much others ask
    line bytea NOT NULL,
    PRIMARY KEY (space, at, id)
);

CREATE TABLE memos (
    space text REFERENCES heads ON DELETE CASCADE,
    name text,
    data bytea NOT NULL,
    PRIMARY KEY (space, name)
);

CALL isolate_by_space('vectors');
CALL isolate_by_space('questions');
CALL isolate_by_space('memos');
GRANT SELECT, INSERT, DELETE ON vectors, questions TO {serving};
GRANT SELECT, INSERT, UPDATE ON memos TO {serving};

-- A budget spans spaces that no one token reaches, so the broker keeps it. Neither table holds content.
CREATE TABLE budgets (
    tenant text REFERENCES tenants ON DELETE CASCADE,
    scope text,  -- a person's id, or one of the words in budgets.py
    daily float8 NOT NULL,
    monthly float8 NOT NULL,
    PRIMARY KEY (tenant, scope)
);

CREATE TABLE spend (
    tenant text REFERENCES tenants ON DELETE CASCADE,
    id text,
    person text NOT NULL,  -- empty for the shared space's jobs. It outlasts the person, whose calls still count
    at timestamptz NOT NULL,
    cost numeric NOT NULL,
    call bytea NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX ON spend (tenant, at);

GRANT SELECT, INSERT, UPDATE, DELETE ON budgets, spend TO {broker};
CREATE POLICY brokered ON budgets TO {broker} USING (true);
CREATE POLICY brokered ON spend TO {broker} USING (true);
