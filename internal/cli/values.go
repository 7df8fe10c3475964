package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/customs/customs/internal/config"
)

// The types here are flag values whose errors say what would be right.

type choice struct {
	value   *string
	choices []string
}

func (c choice) Type() string   { return "string" }
func (c choice) String() string { return *c.value }

func (c choice) Set(text string) error {
	text = strings.ToLower(text)
	if !slices.Contains(c.choices, text) {
		return errors.New("use " + oneOf(c.choices))
	}
	*c.value = text
	return nil
}

type count struct {
	value *int
	least int
}

func (c count) Type() string   { return "int" }
func (c count) String() string { return strconv.Itoa(*c.value) }

func (c count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < c.least {
		return fmt.Errorf("use a whole number, %d or more", c.least)
	}
	*c.value = n
	return nil
}

type duration struct{ value *time.Duration }

func (d duration) Type() string   { return "duration" }
func (d duration) String() string { return d.value.String() }

func (d duration) Set(text string) error {
	value, err := config.ParseDuration(text)
	if err == nil {
		*d.value = value
	}
	return err
}

type size struct{ value *int64 }

const unitPrefixes = "KMGT"

func (s size) Type() string { return "size" }

func (s size) String() string {
	n, unit := *s.value, "B"
	for _, prefix := range unitPrefixes {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, string(prefix)+"iB"
	}
	return strconv.FormatInt(n, 10) + unit
}

// Set counts KB, MB… in thousands, and KiB, MiB… or a bare K, M… in 1024s.
func (s size) Set(text string) error {
	text = strings.ToUpper(text)
	number := strings.TrimRight(text, unitPrefixes+"IB")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if unit := text[len(number):]; unit != "" && unit != "B" {
		power := float64(strings.IndexByte(unitPrefixes, unit[0]) + 1)
		switch rest := unit[1:]; {
		case power > 0 && rest == "B":
			value *= math.Pow(1000, power)
		case power > 0 && (rest == "" || rest == "I" || rest == "IB"):
			value *= math.Pow(1024, power)
		default:
			value = 0
		}
	}
	if inRange := 1 <= value && value < 1<<62; err != nil || !inRange {
		return errors.New("use a size above zero, such as 10GB or 512MiB")
	}
	*s.value = int64(value)
	return nil
}
