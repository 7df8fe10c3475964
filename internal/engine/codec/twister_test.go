package codec

import (
	"math/big"
	"testing"
)

// The numbers wanted are those of CPython's random.randint(1, 100000).
func TestTwisterDrawsAsPythonDoes(t *testing.T) {
	seed, _ := new(big.Int).SetString("600027321859512497123", 10)
	twister := NewTwister(seed.Bytes())
	want := map[int]uint32{0: 55010, 1: 96764, 699: 40320}
	for i := range 700 {
		if got := 1 + twister.Below(100000); want[i] != 0 && got != want[i] {
			t.Errorf("draw %d is %d, want %d", i, got, want[i])
		}
	}
}
