"""Bands, tests and checks, as functions of a posterior and residuals. None knows a result class.

band, intervals, student     a posterior, and the intervals and draws that it gives (chapter 8)
auto, ar1                    the default band, and the band of noise="ar1"
variance                     step 1 of the default band: does the variance change?
neighbours, cells, correlation, features, slow_curve     step 2: is the noise correlated?
scan, mixture                step 3: the posterior averaged over λ
working_fit                  all that those steps need of a fit
curve, model, surface, refits, quantile     each kind of fit in that form
term_tests, likelihood_ratio     p-values of terms (chapter 17)
residuals, diagnostics, checks   `fit.check()` (chapter 16)
"""
