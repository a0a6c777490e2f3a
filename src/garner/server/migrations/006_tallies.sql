-- How a shared space is used, by day. The questions themselves, and who asked, are in people's own spaces.
CREATE TABLE tallies (
    space text REFERENCES heads ON DELETE CASCADE,
    day date,
    figure text,
    part bigint NOT NULL,
    whole bigint NOT NULL,
    PRIMARY KEY (space, day, figure)
);

CALL isolate_by_space('tallies');
GRANT SELECT, INSERT, UPDATE ON tallies TO {serving};
