package dashboard

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
)

//go:embed web
var web embed.FS

// page is all of web in one document, since in Azure each further request would
// be a billed invocation, and each level of imports a round trip.
type page struct{ html, securityPolicy, etag string }

// With no trusted types allowed, the browser refuses to parse any string as markup.
const securityPolicy = "default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; img-src data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func buildPage() page {
	style := source("theme.css") + source("layout.css") + source("chart.css")
	script := "const modules = {};\n" + link("main.js", map[string]bool{})
	html := strings.NewReplacer(
		"{icon}", "data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString([]byte(source("icon.svg"))),
		"{style}", style,
		"{script}", script,
	).Replace(source("index.html"))
	return page{html, fmt.Sprintf(securityPolicy, digest(script), digest(style)), `"` + digest(html) + `"`}
}

// The only forms of import and export that the modules may use. Any other is a
// syntax error once linked, which fails every test in the browser.
var (
	importLine = regexp.MustCompile(`(?m)^import (\{.*\}) from '\./(\w+\.js)';$`)
	exportLine = regexp.MustCompile(`(?m)^export ((?:const|class|function|async function) (\w+))`)
)

// link returns a module, after those that it needs and that are not linked yet,
// each in a scope of its own. A bundler would put a build step before go install.
func link(name string, linked map[string]bool) string {
	if linked[name] {
		return ""
	}
	linked[name] = true
	text := source(name)
	var needed, exports []string
	for _, match := range importLine.FindAllStringSubmatch(text, -1) {
		needed = append(needed, link(match[2], linked))
	}
	for _, match := range exportLine.FindAllStringSubmatch(text, -1) {
		exports = append(exports, match[2])
	}
	text = exportLine.ReplaceAllString(importLine.ReplaceAllString(text, "const $1 = modules['$2'];"), "$1")
	return fmt.Sprintf("%s{\n%smodules['%s'] = { %s };\n}\n", strings.Join(needed, ""), text, name, strings.Join(exports, ", "))
}

// source drops the CRs of a Windows checkout, as a browser does before it hashes.
func source(name string) string {
	text, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err) // The files are part of the binary.
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}
