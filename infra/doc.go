// Package infra has no code. Its tests compile the Bicep beside it, work out
// what a deployment would make, and hold that against the app. They run bicep
// and node, and touch nothing in Azure.
package infra
