# The R tabs of the chapter on building and checking a GAM. Its JSON holds what the tabs print, and
# the same results unrounded.

options(width = 38)
suppressPackageStartupMessages(library(mgcv))

# Each tab's code follows a call of start_tab(), which marks where its output starts.
start_tab <- function(name) cat("tab:", name, "\n")
sink(textConnection("lines", "w"))

start_tab("families")
library(mgcv)
air <- na.omit(airquality)
weather <- Ozone ~ s(Solar.R) + s(Wind) + s(Temp)
fit_air <- function(formula, family = tw(), ...) {
  gam(formula, family = family, data = air, method = "REML", ...)
}
gamma <- fit_air(weather, Gamma(link = "log"))
tweedie <- fit_air(weather, tw())
power <- tweedie$family$getTheta(TRUE)
round(c(dispersion = gamma$scale, power = power), 2)

start_tab("basis")
set.seed(22)
round(k.check(tweedie), 2)

start_tab("aic")
normal <- fit_air(weather, gaussian())
straight <- fit_air(Ozone ~ Solar.R + Wind + Temp)
round(AIC(normal, gamma, tweedie, straight), 1)

start_tab("select")
air$season <- as.numeric(ISOdate(1973, air$Month, air$Day)) / 86400
longer <- update(weather, ~ . + s(season) + s(Day))
edf <- sapply(c(plain = FALSE, select = TRUE), function(select) {
  summary(fit_air(longer, select = select))$s.table[, "edf"]
})
round(edf, 1)

start_tab("interactions")
varying <- fit_air(Ozone ~ s(Solar.R) + s(Temp) + s(Temp, by = Wind))
both <- fit_air(update(weather, ~ . + s(Temp, by = Wind)))
surface <- fit_air(update(weather, ~ . + ti(Wind, Temp)))
round(AIC(tweedie, varying, both, surface), 1)

start_tab("report")
ratio <- function(Temp) {
  days <- data.frame(Solar.R = 200, Temp, Wind = c(10, 6))
  X <- predict(surface, days, type = "lpmatrix")
  a <- X[1, ] - X[2, ]
  error <- sqrt(sum(a * vcov(surface, unconditional = TRUE) %*% a))
  exp(sum(a * coef(surface)) + c(ratio = 0, low = -1.96, high = 1.96) * error)
}
round(t(sapply(c("80" = 80, "90" = 90), ratio)), 2)

start_tab("chicks")
chicks <- as.data.frame(ChickWeight)
chicks$Chick <- factor(chicks$Chick, ordered = FALSE)
serial <- gamm(weight ~ Diet + s(Time, by = Diet),
               random = list(Chick = pdDiag(~ Time)),
               correlation = corCAR1(form = ~ Time | Chick),
               data = chicks, method = "REML")
curved <- bam(weight ~ Diet + s(Time, by = Diet) +
                s(Time, Chick, bs = "fs", k = 6), data = chicks)
lead <- function(fit) {
  ends <- data.frame(Time = 21, Diet = c("3", "1"), Chick = "1")
  X <- predict(fit, ends, type = "lpmatrix")
  a <- X[1, ] - X[2, ]
  c(lead = sum(a * coef(fit)), margin = 1.96 * sqrt(sum(a * vcov(fit) %*% a)))
}
leads <- rbind(serial = lead(serial$gam), curved = lead(curved))
round(leads)

# ---- Output

sink()
starts <- startsWith(lines, "tab:")
tabs <- trimws(sub("tab:", "", lines[starts]))[cumsum(starts)]
writeLines(jsonlite::toJSON(auto_unbox = TRUE, digits = I(10), pretty = TRUE, list(
  versions = list(R = as.character(getRversion()), mgcv = packageDescription("mgcv")$Version),
  printed = split(trimws(lines[!starts], "right"), tabs[!starts]),
  dispersion = gamma$scale, power = power,
  means = unname(cbind(fitted(gamma), fitted(tweedie))),
  aic = AIC(normal, gamma, tweedie, straight, varying, both, surface)$AIC,
  selected = unname(edf[, "select"]), ratios = unname(t(sapply(c(80, 90), ratio))),
  leads = unname(leads)
)))
