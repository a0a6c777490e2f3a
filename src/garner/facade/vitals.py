"""What a server's operator is told of a space."""

from garner.facade.health import Health


class Vitals(Health):
    def record_vitals(self) -> bool:
        """Put the health figures, which hold no content, in the journal. Returns whether they were news."""
        from garner.learning.health.vitals import record

        packet = self.health_packet()
        return self._deciding("record the health figures", lambda space: record(space, self.actor, packet))
