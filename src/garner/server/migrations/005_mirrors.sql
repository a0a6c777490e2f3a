-- What the operator lets this server fetch. It is outside the spaces, so no request and no import can add to it.
CREATE TABLE mirror_addresses (
    space text REFERENCES spaces ON DELETE CASCADE,
    key text,
    address jsonb NOT NULL,
    PRIMARY KEY (space, key)
);
GRANT SELECT, INSERT, UPDATE, DELETE ON mirror_addresses TO {broker};
CREATE POLICY brokered ON mirror_addresses TO {broker} USING (true);
