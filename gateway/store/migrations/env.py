"""Run by Alembic, inside the caller's transaction."""

from alembic import context

if __name__ == "env_py":  # Alembic's name for it. A plain import does nothing.
    context.configure(**context.config.attributes)
    context.run_migrations()
