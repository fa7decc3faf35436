"""What a Minecraft plugin does with Gatesite, on a simulated game. docs/plugin.md explains it."""
