package source

import (
	"crypto/sha256"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

type class uint8

const (
	plain class = iota
	keyword
	quoted
	number
	comment
	name
)

var classNames = [...]string{keyword: "keyword", quoted: "string", number: "number", comment: "comment", name: "name"}

// coloured remembers the latest classes, as a reader follows one step after another into the same page.
var coloured struct {
	sync.Mutex
	classes map[[sha256.Size]byte][]class
}

// classesOf returns the class of each byte.
func classesOf(file, text string) []class {
	const remembered = 64
	if file == "" {
		return make([]class, len(text))
	}
	key := sha256.Sum256([]byte(file + "\x00" + text))
	coloured.Lock()
	classes, found := coloured.classes[key]
	coloured.Unlock()
	if found {
		return classes
	}
	classes = make([]class, len(text))
	classify(classes, lexers.Match(file), text)
	coloured.Lock()
	defer coloured.Unlock()
	if coloured.classes == nil || len(coloured.classes) >= remembered {
		coloured.classes = map[[sha256.Size]byte][]class{}
	}
	coloured.classes[key] = classes
	return classes
}

// classify leaves plain what it does not reach in time: a package can be written to slow a lexer down.
func classify(classes []class, lexer chroma.Lexer, text string) {
	if lexer == nil || !utf8.ValidString(text) {
		return
	}
	defer func() { _ = recover() }() // which is how the library says that one match took too long
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return
	}
	at, deadline := 0, time.Now().Add(time.Second)
	for token := range tokens {
		c := classOf(token.Type)
		for end := min(at+len(token.Value), len(text)); at < end; at++ {
			classes[at] = c
		}
		if time.Now().After(deadline) {
			return
		}
	}
}

func classOf(t chroma.TokenType) class {
	switch {
	case t.InCategory(chroma.Keyword) || t == chroma.OperatorWord:
		return keyword
	case t.InSubCategory(chroma.LiteralString):
		return quoted
	case t.InSubCategory(chroma.LiteralNumber):
		return number
	case t.InCategory(chroma.Comment):
		return comment
	case t == chroma.NameFunction || t == chroma.NameClass || t == chroma.NameBuiltin || t == chroma.NameTag || t == chroma.GenericHeading:
		return name
	}
	return plain
}
