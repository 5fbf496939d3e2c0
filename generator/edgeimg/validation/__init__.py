"""`validate` and `bench`: hold running boards to their manifests, and measure their models."""
