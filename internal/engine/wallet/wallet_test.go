package wallet

import "testing"

func TestAnAddressNeedsItsChecksum(t *testing.T) {
	for text, want := range map[string]bool{
		"1111111111111111111114oLvT2":                true, // the hash of all zeros
		"1111111111111111111114oLvT3":                false,
		"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4": true, // from BIP 173
		"BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4": true,
		"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t5": false,
		"0x0000000000000000000000000000000000000001": true,
		"0x0000000000000000000000000000000000000000": false,
		"timeToFirstByteInMilliseconds":              false,
		"TransformStreamDefauXtContraXXer":           false,
		"":                                           false,
	} {
		if got := IsAddress(text); got != want {
			t.Errorf("IsAddress(%q) = %t", text, got)
		}
	}
}
