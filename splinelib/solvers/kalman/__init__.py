"""The smoothing spline in O(n) time, as a Kalman filter and smoother (chapter 20)."""
