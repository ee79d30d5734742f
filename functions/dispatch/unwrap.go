package dispatch

import (
	"bufio"
	"strconv"
	"unicode/utf8"
)

// arrayDepth is that of the members of Data and Metadata. In a batch the host
// writes all of those, and a sender's text lies deeper.
const arrayDepth = 2

// unwrapper takes the envelope's arrays out of the strings in which the host
// sends them, so that "[\"a\"]" reads as ["a"]. A JSON decoder would hold such a
// string whole, and one of them has every body of the batch.
type unwrapper struct {
	source *bufio.Reader
	depth  int
	// A string is open: one that wraps an array, or any other.
	inWrapper, inString bool
	escaped             bool
}

func (u *unwrapper) Read(p []byte) (int, error) {
	for i := range p {
		c, err := u.source.ReadByte()
		if err != nil {
			return i, err
		}
		p[i] = u.convert(c)
	}
	return len(p), nil
}

func (u *unwrapper) convert(c byte) byte {
	switch {
	case u.inWrapper && c == '\\':
		return u.unescape()
	case u.inWrapper && c == '"':
		u.inWrapper = false
		return ' '
	case u.inWrapper:
	case u.inString:
		u.inString, u.escaped = u.escaped || c != '"', !u.escaped && c == '\\'
	case c == '"':
		if next, _ := u.source.Peek(1); u.depth == arrayDepth && string(next) == "[" {
			u.inWrapper = true
			return ' '
		}
		u.inString = true
	case c == '{', c == '[':
		u.depth++
	case c == '}', c == ']':
		u.depth--
	}
	return c
}

// unescape reads what follows a backslash. An escape beyond ASCII can only be
// within one of the array's own strings, and so stays as it is.
func (u *unwrapper) unescape() byte {
	ahead, _ := u.source.Peek(len("u0022"))
	if len(ahead) > 0 && ahead[0] == '/' {
		_, _ = u.source.Discard(1)
		return '/'
	}
	value, _, rest, err := strconv.UnquoteChar(`\`+string(ahead), '"')
	if err != nil || value >= utf8.RuneSelf {
		return '\\'
	}
	_, _ = u.source.Discard(len(ahead) - len(rest))
	return byte(value) //nolint:gosec // it is ASCII
}
