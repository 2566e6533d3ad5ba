# The R tabs of the chapters on additive models and on clinical regression. It reads
# temperature.csv from the working directory. Its JSON holds what the tabs print, and the same
# results unrounded.

options(width = 38)
suppressPackageStartupMessages({library(mgcv); library(rms); library(survival)})

weather <- read.csv("temperature.csv")
start <- as.POSIXct("2013-01-01", tz = "UTC")
hours <- as.numeric(as.POSIXct(weather$time_est, tz = "UTC") - start, units = "hours")
clock <- data.frame(hour = hours %% 24, day = hours %/% 24, temp = weather$temp_f)

# Each tab's code follows a call of start_tab(), which marks where its output starts.
start_tab <- function(name) cat("tab:", name, "\n")
sink(textConnection("lines", "w"))

start_tab("diabetes")
library(mgcv)
pima <- MASS::Pima.tr
pima$diabetic <- pima$type == "Yes"
risk <- gam(diabetic ~ s(age) + s(bmi) + s(glu),
            family = binomial, data = pima, method = "REML")
round(summary(risk)$s.table[, c("edf", "p-value")], 3)

start_tab("chicks")
chicks <- as.data.frame(ChickWeight)
chicks$Chick <- factor(chicks$Chick, ordered = FALSE)
slopes <- gam(weight ~ Diet + s(Time, by = Diet) +
                s(Chick, bs = "re") + s(Chick, Time, bs = "re"),
              data = chicks, method = "REML")
ends <- data.frame(Time = 21, Diet = c("3", "1"), Chick = "1")
X <- predict(slopes, ends, type = "lpmatrix")
a <- X[1, ] - X[2, ]  # the chick's columns cancel
lead <- sum(a * coef(slopes))
margin <- 1.96 * sqrt(sum(a * vcov(slopes) %*% a))
round(c(lead = lead, margin = margin))

start_tab("tensor")
product <- gam(temp ~ te(hour, day, bs = c("cc", "cr"), k = c(10, 7)),
               knots = list(hour = c(0, 24)),
               data = clock, method = "REML")
swing <- function(day) {
  diff(range(predict(product, data.frame(hour = 0:23, day))))
}
round(c(January = swing(15), October = swing(288)), 1)

start_tab("counts")
patients <- aggregate(y ~ subject + age, MASS::epil, sum)
families <- list(poisson = poisson(), quasi = quasipoisson(), nb = nb())
counts <- lapply(families, function(family) {
  gam(y ~ s(age), family = family, data = patients, method = "REML")
})
age_row <- function(fit) summary(fit)$s.table[, c("edf", "p-value")]
round(t(sapply(counts, age_row)), 2)
round(c(dispersion = counts$quasi$scale,
        theta = counts$nb$family$getTheta(TRUE)), 1)

start_tab("interaction")
set.seed(17)
alarms <- replicate(40, {
  x <- runif(300)
  v <- (2 * x + runif(300)) / 3
  y <- sin(6 * x) + 4 * (v - 0.5)^2 + rnorm(300, sd = 0.3)
  sapply(c(penalized = FALSE, free = TRUE), function(fx) {
    fit <- gam(y ~ s(x, fx = fx) + s(v, fx = fx) + ti(x, v),
               method = "REML")
    summary(fit)$s.table["ti(x,v)", "p-value"] < 0.05
  })
})
rowSums(alarms)

start_tab("odds")
library(rms)
pima <- MASS::Pima.tr
logit <- lrm(type ~ rcs(age, 4) + bmi, data = pima)
odds <- contrast(logit, list(age = c(30, 40, 50, 60), bmi = 30),
                 list(age = 25, bmi = 30))
round(exp(with(odds, cbind(ratio = Contrast, Lower, Upper))), 1)

start_tab("hazards")
library(survival)
spline <- cph(Surv(rfstime, status) ~ rcs(age, 4) +
                log(nodes) + size + catg(grade) + hormon,
              data = gbsg, method = "breslow")
held <- list(nodes = 3, size = 25, grade = 2, hormon = 0)
hazards <- contrast(spline, c(list(age = c(30, 35, 40, 60, 70)), held),
                    c(list(age = 50), held))
round(exp(with(hazards, cbind(ratio = Contrast, Lower, Upper))), 2)

start_tab("tests")
line <- cph(Surv(rfstime, status) ~ age +
              log(nodes) + size + catg(grade) + hormon,
            data = gbsg, method = "breslow")
round(lrtest(spline, line)$stats[1:2], 1)
round(anova(spline)[1:2, 1:2], 1)

# ---- Output

sink()
starts <- startsWith(lines, "tab:")
tabs <- trimws(sub("tab:", "", lines[starts]))[cumsum(starts)]
# By default cph stops early, with an error in the fifth digit.
hazards <- contrast(update(spline, eps = 1e-8), c(list(age = c(30, 35, 40, 60, 70)), held),
                    c(list(age = 50), held))
limits <- function(ratios) unname(exp(with(ratios, cbind(Contrast, Lower, Upper))))
writeLines(jsonlite::toJSON(auto_unbox = TRUE, digits = I(10), pretty = TRUE, list(
  versions = list(
    R = as.character(getRversion()),
    mgcv = packageDescription("mgcv")$Version, rms = packageDescription("rms")$Version
  ),
  printed = split(trimws(lines[!starts], "right"), tabs[!starts]),
  risks = unname(fitted(risk)), lead = c(lead, margin),
  swings = c(swing(15), swing(288)),
  dispersion = counts$quasi$scale, theta = counts$nb$family$getTheta(TRUE),
  odds_ratios = limits(odds), hazard_ratios = limits(hazards),
  nonlinearity = lrtest(spline, line)$stats[[1]],
  knots_for_nodes = suppressWarnings(Hmisc::rcspline.eval(gbsg$nodes, nk = 6, knots.only = TRUE))
)))
