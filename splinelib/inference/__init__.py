"""Bands, tests, checks and the choice of the noise model, from a posterior and residuals."""
