// Parses and binds queries with Microsoft's Kusto analyser. It reads a JSON array
// of queries on stdin, and prints for each its problems and its result's columns.
'use strict';

const fs = require('node:fs');

// The two define the globals Bridge and Kusto.
for (const part of ['bridge', 'Kusto.Language.Bridge']) require(`@kusto/language-service-next/${part}.min`);
const { Bridge, Kusto } = /** @type {any} */ (globalThis);
const { GlobalState, KustoCode, Symbols } = Kusto.Language;

// The columns of Application Insights' table that queries may use.
const traces = Symbols.TableSymbol.From('(timestamp: datetime, message: string, severityLevel: int)').WithName('traces');
const database = GlobalState.Default.WithDatabase(new Symbols.DatabaseSymbol.ctor('insights', [traces]));

/** @param {string} query */
function analyse(query) {
  const code = KustoCode.ParseAndAnalyze(query, database);
  /** @type {{Message: string, Start: number}[]} */
  const problems = Bridge.toArray(code.GetDiagnostics());
  /** @type {{Name: string, Type: {Name: string}}[]} */
  const columns = Bridge.toArray(code.ResultType?.Columns ?? []);
  return {
    problems: problems.map(({ Message, Start }) => `${Message} At: ${query.slice(Start).split('\n')[0]}`),
    columns: columns.map(({ Name, Type }) => `${Name}: ${Type.Name}`),
  };
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(analyse)));
