"""What the 3D preview and the thumbnails show. No Django, and no rules of motion."""
