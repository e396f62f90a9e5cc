"""What pages, jobs and commands share. It knows nothing of radiology."""
