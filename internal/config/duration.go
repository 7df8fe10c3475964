package config

import (
	"errors"
	"regexp"
	"strconv"
	"time"
)

var longUnit = regexp.MustCompile(`[\d.]+[dw]`)

// ParseDuration reads a time above zero as Go writes it, or in days and weeks, as 14d or 2w.
func ParseDuration(text string) (time.Duration, error) {
	inHours := longUnit.ReplaceAllStringFunc(text, func(part string) string {
		number, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			return part
		}
		return strconv.FormatFloat(number*map[byte]float64{'d': 24, 'w': 7 * 24}[part[len(part)-1]], 'f', -1, 64) + "h"
	})
	value, err := time.ParseDuration(inHours)
	if err != nil || value <= 0 {
		return 0, errors.New("use a time above zero with its unit, such as 30s, 10m, 48h or 14d")
	}
	return value, nil
}
