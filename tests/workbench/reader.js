// Reads a table as the page does. Standard input holds the text and the reader's choices, as JSON.
import { readFileSync } from "node:fs";
import { readColumns, suggestColumns } from "../../tools/workbench/browser/columns.js";
import { readTable, TableError } from "../../tools/workbench/browser/table.js";

const { text, kind, answers, layout } = JSON.parse(readFileSync(0, "utf8"));
try {
  const table = readTable(text, layout);
  const { data, questions } = readColumns(table, { ...suggestColumns(table), kind }, answers);
  console.log(JSON.stringify({ ...data, questions, skipped: table.skipped }));
} catch (error) {
  if (!(error instanceof TableError)) throw error;
  console.log(JSON.stringify({ error: error.message }));
}
