"""The typed record, the dossier on disk, signatures and trust. Imports no other part of the package."""
