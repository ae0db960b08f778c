"""The policy's `provenance` section."""

from sixrail.settings import Settings


class ProvenanceSettings(Settings):
    pass
