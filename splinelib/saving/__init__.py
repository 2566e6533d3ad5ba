"""Plain state, for pickle and for files. It knows no class until `storage` registers one."""
