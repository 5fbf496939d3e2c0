# Accepted in INHERIT. The work folders here are tiny, so nothing is removed.
