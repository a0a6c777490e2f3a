"""What is allowed: the constitution in code, and the policy that narrows it."""
