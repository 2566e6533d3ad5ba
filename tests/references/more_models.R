# Reference values for tests/library/test_more_models_against_r.py, as JSON on standard output.
# The simulated inputs are part of the output, so nothing here depends on splinelib.
# To refresh more_models.json: python -m tests.references.refresh

suppressPackageStartupMessages(library(mgcv))
set.seed(2)

draw <- function(family, eta) {
  n <- length(eta)
  signif(switch(family,
    gaussian = eta + rnorm(n, sd = 0.5), gamma = rgamma(n, 3, 3 / exp(eta)),
    tweedie = rTweedie(exp(eta), 1.4, 1), beta = rbeta(n, 15 * plogis(eta), 15 * plogis(-eta))
  ), 5)
}
rows <- function(n) {
  u <- function() round(runif(n), 3)
  data.frame(a = u(), b = u(), c = u(), z = round(rnorm(n), 2), o = round(rnorm(n, sd = 0.3), 2),
             g = factor(sample(c("p", "q", "r"), n, TRUE)), h = factor(sample(c("u", "v"), n, TRUE)),
             id = factor(rep_len(1:12, n)))
}
plain <- function(data) lapply(data, function(x) if (is.factor(x)) as.character(x) else x)

# ---- splinelib's own bases, at given lambdas and theta.

exact <- gam.control(scalePenalty = FALSE, epsilon = 1e-13)
d <- rows(180)
eta <- with(d, sin(5 * a) + z * cos(3 * b) / 2 + (g == "q") * (h == "v") / 2 + o + rnorm(12)[id] * a / 2)

# Random curves from first principles: a height, a slope for one s.d., and wiggles orthogonal to both.
spline <- smoothCon(s(a, bs = "cr", k = 6), d, scale.penalty = FALSE)[[1]]
line <- cbind(1, (d$a - mean(d$a)) / sqrt(mean((d$a - mean(d$a))^2)))
range_space <- eigen(spline$S[[1]], symmetric = TRUE)
wiggles <- resid(lm(spline$X %*% range_space$vectors[, 1:4] ~ d$a))
d$Z <- tensor.prod.model.matrix(list(cbind(line, wiggles), model.matrix(~ id - 1, d)))
for_each <- function(diagonal) diag(rep(diagonal, each = 12))
penalties <- lapply(list(c(1, 0, 0, 0, 0, 0), c(0, 1, 0, 0, 0, 0), c(0, 0, range_space$values[1:4])), for_each)

families <- list(gaussian = gaussian(), gamma = Gamma(log), tweedie = Tweedie(1.4, power(0)), beta = betar(15))
same_basis <- lapply(setNames(nm = names(families)), function(family) {
  d$y <- draw(family, eta)
  fit <- gam(y ~ s(a, bs = "cr", k = 8) + s(b, by = z, bs = "cr", k = 7) + g * h + Z, families[[family]], d,
             offset = o, paraPen = list(Z = penalties), sp = c(3, 5, 0.02, 0.01, 0.03), control = exact,
             method = "REML")
  X <- model.matrix(fit)[1:5, ]
  list(y = d$y, df = sum(fit$edf), eta = as.vector(X %*% coef(fit)),
       covariance = as.vector(X %*% fit$Vp %*% t(X)) / fit$sig2, interaction = unname(coef(fit)["gq:hv"]))
})

# ---- Each library's defaults.

samples <- replicate(6, rows(200), simplify = FALSE)
designs <- list(
  smooths = list(y ~ s(a) + s(b) + s(c), quote(sin(6 * a) + b - 0.5)),
  select = list(y ~ s(a) + s(b) + s(c), quote(sin(6 * a) + b - 0.5)),
  varying = list(y ~ s(a) + s(b, by = z), quote(sin(6 * a) + z * sin(3 * b) / 2)),
  curves = list(y ~ s(a) + s(a, id, bs = "fs", k = 6), quote(sin(6 * a) * (1 + sin(7 * as.integer(id)) / 2)))
)
cases <- rbind(expand.grid(design = "smooths", family = names(families)),
               expand.grid(design = names(designs)[-1], family = "gaussian"))
defaults <- lapply(split(cases, paste(cases$design, cases$family)), function(case) {
  family <- as.character(case$family)
  design <- designs[[as.character(case$design)]]
  lapply(samples, function(d) {
    truth <- eval(design[[2]], d)
    d$y <- draw(family, truth)
    chosen <- switch(family, gaussian = gaussian(), gamma = Gamma(log), tweedie = tw(), beta = betar())
    fit <- suppressWarnings(gam(design[[1]], chosen, d, method = "REML", select = case$design == "select"))
    list(truth = round(truth, 4), y = d$y, error = round(mean((fit$linear.predictors - truth)^2), 5),
         aic = round(AIC(fit), 1), theta = if (is.null(fit$family$getTheta)) 0 else round(fit$family$getTheta(TRUE), 2))
  })
})

# ---- AR(1) noise within subjects, with readings missing and a random intercept, by nlme.

panel <- expand.grid(t = 1:8, id = factor(1:70))
panel$y <- round(with(panel, t / 4 + rnorm(70)[id]) + as.vector(replicate(70, arima.sim(list(ar = 0.6), 8))), 3)
panel <- panel[sort(sample(560, 500)), ]
mixed <- nlme::lme(y ~ t, panel, ~ 1 | id, nlme::corAR1(form = ~ t | id))
within <- list(rows = plain(panel), rho = signif(unname(coef(mixed$modelStruct$corStruct, FALSE)), 4),
               slope = signif(unname(summary(mixed)$tTable["t", 1:2]), 4))

d$Z <- NULL
cat(jsonlite::toJSON(
  list(versions = list(R = as.character(getRversion()), mgcv = as.character(packageVersion("mgcv"))),
       rows = plain(d), same_basis = same_basis, samples = lapply(samples, function(s) plain(s[c("a", "b", "c", "z", "id")])),
       defaults = defaults, within = within),
  digits = I(12), auto_unbox = TRUE
), "\n")
