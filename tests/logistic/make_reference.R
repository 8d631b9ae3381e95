# Writes synthetic.csv and reference.json, with base R only. Run it in this folder.
set.seed(20); n <- 240
d <- data.frame(a = round(rnorm(n), 2), b = round(rexp(n) * 10 + 1, 1), c = round(rnorm(n), 2),
                g = sample(c("p", "q", "r"), n, TRUE), site = sample(30, n, TRUE), f = sample(4, n, TRUE))
d$y <- rbinom(n, 1, plogis(-0.8 + d$a - 0.05 * d$b + 0.9 * (d$g == "r") + 0.6 * d$a * (d$g == "q")))
write.csv(d, "synthetic.csv", row.names = FALSE, quote = FALSE)
fit <- function(formula, ...) glm(formula, binomial, d, control = glm.control(1e-15, 100), ...)
full <- fit(y ~ a + b + g); x <- model.matrix(full); v <- vcov(full); e <- d$y - fitted(full)
sandwich <- function(pulls, by = 1) sqrt(diag(v %*% crossprod(pulls) %*% v) * by)
rao <- function(small, large) anova(small, large, test = "Rao")$Rao[2]
weighted <- glm(y ~ a + b + g, binomial, d, weights = f, control = glm.control(1e-15, 100))
crossed <- fit(y ~ a * g + log(b)); bare <- fit(y ~ 0 + a + b)
found <- list(
  b = coef(full), se = sqrt(diag(v)), deviance = deviance(full), null = full$null.deviance,
  first_block = deviance(fit(y ~ a)), leverage = hatvalues(full)[1:8], cooks = cooks.distance(full)[1:8],
  studentized = rstandard(full)[1:8], hc3 = sandwich(x * e / (1 - hatvalues(full))),
  cluster = sandwich(rowsum(x * e, d$site), 30 / 29),
  score = c(rao(fit(y ~ a), fit(y ~ a + b)), rao(fit(y ~ a), fit(y ~ a + g)), rao(fit(y ~ a), full)),
  bends = c(rao(full, fit(y ~ a + b + g + I(a^2))), rao(full, fit(y ~ a + b + g + I(b * log(b))))),
  weighted_b = coef(weighted), weighted_se = sqrt(diag(vcov(weighted))),
  crossed_b = coef(crossed), crossed_se = sqrt(diag(vcov(crossed))),
  bare_b = coef(bare), bare_deviance = c(deviance(bare), bare$null.deviance),
  at = unlist(predict(full, data.frame(a = 1, b = 5, g = "q"), se.fit = TRUE)[1:2]))
lines <- sapply(names(found), function(k) sprintf('"%s": [%s]', k, toString(sprintf("%.15g", found[[k]]))))
cat("{\n", paste(lines, collapse = ",\n"), "\n}\n", sep = "", file = "reference.json")
