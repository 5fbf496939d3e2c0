"""`build`: makes the image, its SDK or its container."""
