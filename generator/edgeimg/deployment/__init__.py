"""`deploy`: puts changed models, programs and the container on a running board."""
