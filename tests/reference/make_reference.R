# Writes reference.json: synthetic data, and R's figures for several models of it.
# Run from this folder: Rscript make_reference.R
suppressMessages({library(car); library(lmtest); library(sandwich); library(jsonlite)})

set.seed(20)
n <- 36
shared <- rnorm(n)
data <- data.frame(
  a = round(10 + 2 * (rnorm(n) + shared), 2),
  b = round(runif(n, 1, 9) + 0.4 * shared, 2),
  c = round(exp(0.6 * rnorm(n) + 0.3 * shared), 3),
  g = sample(rep(c("east", "north", "west"), n / 3)),
  w = round(runif(n, 0.5, 4), 2),
  t = sample(n)
)
data$y <- round(with(data, 8 + 1.5 * a - 0.8 * b + 2 * log(c) + 3 * (g == "west") +
  rnorm(n, sd = 0.2 * a)), 2)
new <- data.frame(a = c(9, 12.5, 25), b = c(3, 6, 4), c = c(1, 0.7, 2),
  g = c("west", "east", "north"), w = c(1, 2, 0.5))

figures <- function(formula, weighted = FALSE) {
  data$weight <- if (weighted) data$w else 1
  fit <- lm(formula, data, weights = weight)
  about <- summary(fit)
  root <- sqrt(data$weight)
  x <- model.matrix(fit)
  y <- model.response(model.frame(fit))
  constant <- attr(terms(fit), "intercept") == 1
  # The tests of residuals are taken on the weighted problem, written out as an unweighted one.
  scaled <- lm(I(y * root) ~ 0 + I(x * root))
  powers <- lm(y ~ 0 + x + I(fitted(fit)^2) + I(fitted(fit)^3), weights = data$weight)
  reset <- anova(lm(y ~ 0 + x, weights = data$weight), powers)
  predictors <- x[, colnames(x) != "(Intercept)"]
  spread <- bptest(scaled, ~predictors)
  serial <- dwtest(scaled, order.by = data$t, alternative = "two.sided", exact = TRUE,
    iterations = 200)
  normal <- shapiro.test(residuals(scaled))
  lags <- floor(4 * (n / 100)^(2 / 9))
  new_weight <- if (weighted) new$w else 1
  found <- list(
    b = coef(fit), se = about$coefficients[, 2], p = about$coefficients[, 4],
    interval = t(confint(fit, level = 0.9)), correlations = cov2cor(vcov(fit)),
    r2 = about$r.squared, adjusted_r2 = about$adj.r.squared, s = about$sigma,
    f = about$fstatistic[[1]], akaike = extractAIC(fit)[2],
    schwarz = extractAIC(fit, k = log(n))[2],
    residual = residuals(fit), leverage = hatvalues(fit), studentized = rstandard(fit),
    deleted_studentized = rstudent(fit), cooks_distance = cooks.distance(fit),
    se_predicted = predict(fit, data, se.fit = TRUE)$se.fit, dffits = dffits(fit),
    dfbeta = t(dfbeta(fit)), dfbetas = t(dfbetas(fit)), covariance_ratio = covratio(fit),
    durbin_watson = c(serial$statistic, serial$p.value),
    shapiro_wilk = c(normal$statistic, normal$p.value),
    breusch_pagan = c(spread$statistic, spread$p.value),
    reset = c(reset$F[2], reset$`Pr(>F)`[2]),
    hc3 = sqrt(diag(vcovHC(fit, "HC3"))),
    hac = sqrt(diag(NeweyWest(fit, lags, order.by = data$t, prewhite = FALSE, adjust = TRUE))),
    mean_interval = t(predict(fit, new, interval = "confidence", level = 0.9)),
    case_interval = t(predict(fit, new, interval = "prediction", level = 0.9,
      weights = new_weight)),
    mean_of_four = t(predict(fit, new, interval = "prediction", level = 0.9,
      weights = 4 * new_weight)),
    term_f = drop1(fit, attr(terms(fit), "term.labels"), test = "F")$`F value`[-1]
  )
  # Given the full model's variance as its scale, extractAIC is Mallows' Cp.
  labels <- attr(terms(fit), "term.labels")
  found$mallows <- sapply(seq_along(labels), function(k) {
    first <- reformulate(labels[1:k], formula[[2]], intercept = constant)
    extractAIC(lm(first, data, weights = weight), scale = about$sigma^2)[2]
  })
  if (constant) found$gvif <- as.matrix(suppressMessages(vif(fit)))[, 1]
  lapply(found, unname)
}

models <- list(
  plain = figures(y ~ a + b + c),
  factor = figures(y ~ a + log(c) + g),
  weighted = figures(y ~ a + b + g, weighted = TRUE),
  origin = figures(y ~ 0 + a + b),
  weighted_origin = figures(y ~ 0 + a + b, weighted = TRUE),
  log_product = figures(log(y) ~ b + a * g)
)
packages <- sapply(c("car", "lmtest", "sandwich"), function(p) format(packageVersion(p)))
write_json(list(made_with = c(R = R.version.string, as.list(packages)), data = data, new = new,
  models = models), "reference.json", digits = I(13), auto_unbox = TRUE, dataframe = "columns",
  pretty = TRUE)
