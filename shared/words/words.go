// Package words puts values into text for a person at a terminal. It touches
// nothing.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Printable spells out what a terminal would obey or hide, so that text from a
// sender or a service stays text.
func Printable(text string) string {
	return EscapeUnseen(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// EscapeUnseen replaces each character that does not print.
func EscapeUnseen(text string, escape func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(escape(r))
		}
	}
	return safe.String()
}

// Plural is "1 run" or "2 runs".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// FirstFew lists names, or the first of them and how many are left.
func FirstFew(names []string) string {
	const few = 5
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// Roughly gives a length of time in its two largest units.
func Roughly(d time.Duration) string {
	const day = 24 * time.Hour
	large, small, names := time.Minute, time.Second, "ms"
	switch d = max(d, 0).Round(time.Second); {
	case d < time.Minute:
		return d.String()
	case d >= 3*day:
		large, small, names = day, time.Hour, "dh"
	case d >= time.Hour:
		large, small, names = time.Hour, time.Minute, "hm"
	}
	text := fmt.Sprintf("%d%c", d/large, names[0])
	if rest := d % large / small; rest > 0 {
		text += fmt.Sprintf("%d%c", rest, names[1])
	}
	return text
}

// RoughSeconds is Roughly for the seconds that JSON carries.
func RoughSeconds(seconds float64) string {
	return Roughly(time.Duration(seconds * float64(time.Second)))
}
