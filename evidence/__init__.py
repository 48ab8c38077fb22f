"""The typed record, the dossier on disk, signatures and trust."""
