"""The paravent command. Commands import their work late, so that --help loads no model."""
