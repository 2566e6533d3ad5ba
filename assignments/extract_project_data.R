# Writes the project's three tables. Run it from the top folder with Rscript.
# R 4.2.2, with MASS 7.3-58.2 and survival 3.5-3, made the committed files.
write_table <- function(table, name) {
  write.csv(table, file.path("assignments", "project", name), row.names = FALSE, quote = FALSE, na = "")
}

write_table(MASS::GAGurine, "gag.csv")

months <- format(seq(as.Date("1969-01-01"), as.Date("1984-12-01"), by = "month"), "%Y-%m")
write_table(data.frame(month = months, datasets::Seatbelts), "seatbelts.csv")

kept <- c("age", "sex", "kappa", "lambda", "creatinine", "mgus", "futime", "death")
write_table(survival::flchain[kept], "flchain.csv")
