"""The covariance Σ of the noise: independent, or AR(1) along one ordering of the rows."""
