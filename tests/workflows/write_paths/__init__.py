"""Every way that a subject's words get in. Each module has `plant(cast, subject, marker, run_jobs)`."""
