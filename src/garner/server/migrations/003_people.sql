-- Who may come in. Only the broker reads these, and of each secret it keeps only a hash.

ALTER TABLE tenants ADD flags jsonb NOT NULL DEFAULT '{}';

CREATE TABLE people (
    tenant text,
    id text,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('owner', 'reviewer', 'member', 'read-only')),
    suspended boolean NOT NULL DEFAULT false,
    joined timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, id),
    FOREIGN KEY (tenant, id) REFERENCES spaces (tenant, person) ON DELETE CASCADE
);
CREATE UNIQUE INDEX people_names ON people (tenant, lower(name));  -- receipts name who decided

CREATE TABLE tokens (
    hash bytea PRIMARY KEY,
    tenant text NOT NULL,
    person text NOT NULL,
    id text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('person', 'agent', 'reader', 'session')),
    name text NOT NULL,
    parent bytea REFERENCES tokens ON DELETE CASCADE,  -- a session ends with the token that opened it
    created timestamptz NOT NULL DEFAULT now(),
    proven timestamptz,  -- when a session's person last showed who they are
    used date,
    expires timestamptz,
    FOREIGN KEY (tenant, person) REFERENCES people ON DELETE CASCADE
);
CREATE INDEX ON tokens (tenant, person);
CREATE INDEX ON tokens (parent);

CREATE TABLE invitations (
    hash bytea PRIMARY KEY,
    tenant text NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    person text,  -- set when it lets someone back into their own account
    inviter text,  -- null for the operator
    expires timestamptz NOT NULL,
    FOREIGN KEY (tenant, person) REFERENCES people ON DELETE CASCADE,
    FOREIGN KEY (tenant, inviter) REFERENCES people ON DELETE CASCADE
);
CREATE INDEX ON invitations (tenant);

-- A provider's account. `directory` is the provider's own tenant, or empty if it has none.
CREATE TABLE identities (
    issuer text,
    directory text,
    subject text,
    tenant text NOT NULL,
    person text NOT NULL,
    PRIMARY KEY (issuer, directory, subject),
    FOREIGN KEY (tenant, person) REFERENCES people ON DELETE CASCADE
);
CREATE INDEX ON identities (tenant, person);

GRANT SELECT, INSERT, UPDATE, DELETE ON people, tokens, invitations, identities TO {broker};
CREATE POLICY brokered ON people TO {broker} USING (true);
CREATE POLICY brokered ON tokens TO {broker} USING (true);
CREATE POLICY brokered ON invitations TO {broker} USING (true);
CREATE POLICY brokered ON identities TO {broker} USING (true);
