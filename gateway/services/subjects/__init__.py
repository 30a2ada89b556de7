"""Who is who: enrolling and finding subjects."""
