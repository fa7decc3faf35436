"""The components that pages are made of. `gates.templatetags.ui` gathers their tags."""
