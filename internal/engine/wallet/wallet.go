// Package wallet tells a cryptocurrency address from any other long word.
package wallet

import (
	"bytes"
	"crypto/sha256"
	"math/big"
	"regexp"
	"strings"
)

const (
	base58Digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	bech32Digits = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
)

// unchecked are Ethereum's addresses, whose checksum is optional, and Monero's, which no word resembles.
var unchecked = regexp.MustCompile(`^(0x[0-9a-fA-F]{40}|[48][1-9A-HJ-NP-Za-km-z]{94})$`)

// IsAddress reports whether the whole text is an address that could be paid.
func IsAddress(text string) bool {
	const shortest, longest = 26, 95
	if len(text) < shortest || len(text) > longest {
		return false
	}
	// Honest code uses the address of all zeros for nobody.
	return isBase58Check(text) || isBech32(text) || unchecked.MatchString(text) && strings.Trim(text, "0x") != ""
}

// isBase58Check tests the older addresses of Bitcoin, Litecoin, Dogecoin and Tron.
func isBase58Check(text string) bool {
	const size, checked = 25, 21
	number, base := new(big.Int), big.NewInt(int64(len(base58Digits)))
	for _, r := range text {
		digit := strings.IndexRune(base58Digits, r)
		if digit < 0 {
			return false
		}
		number.Mul(number, base).Add(number, big.NewInt(int64(digit)))
	}
	if number.BitLen() > 8*size {
		return false
	}
	decoded := number.FillBytes(make([]byte, size))
	once := sha256.Sum256(decoded[:checked])
	twice := sha256.Sum256(once[:])
	return bytes.HasPrefix(twice[:], decoded[checked:])
}

// isBech32 tests the checksums of BIP 173 and BIP 350.
func isBech32(text string) bool {
	const bech32, bech32m = 1, 0x2bc830a3
	text = strings.ToLower(text)
	separator := strings.LastIndexByte(text, '1')
	if separator < 1 {
		return false
	}
	sum := uint32(1)
	add := func(value byte) {
		top := sum >> 25
		sum = sum&0x1ffffff<<5 ^ uint32(value)
		for bit, generator := range [...]uint32{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			sum ^= generator * (top >> bit & 1)
		}
	}
	for i := range separator {
		add(text[i] >> 5)
	}
	add(0)
	for i := range separator {
		add(text[i] & 31)
	}
	for _, r := range text[separator+1:] {
		digit := strings.IndexRune(bech32Digits, r)
		if digit < 0 {
			return false
		}
		add(byte(digit))
	}
	return sum == bech32 || sum == bech32m
}
