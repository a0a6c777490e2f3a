"""What the operator sees of the tenants: their journals, under a database role that can read nothing else."""
