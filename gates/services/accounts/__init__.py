"""Who may use Gatesite: people, their roles, and API keys."""
