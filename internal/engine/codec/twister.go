package codec

import "math/bits"

const twisterWords = 624

// A Twister is the Mersenne Twister as Python's random module seeds and draws
// from it. Packers use it as a stream cipher whose key is the seed.
type Twister struct {
	state [twisterWords]uint32
	next  int
}

// NewTwister seeds a generator with a whole number, given as its big-endian bytes.
func NewTwister(seed []byte) *Twister {
	for len(seed) > 0 && seed[0] == 0 {
		seed = seed[1:]
	}
	key := make([]uint32, max((len(seed)+3)/4, 1))
	for i := range seed {
		key[i/4] |= uint32(seed[len(seed)-1-i]) << (i % 4 * 8)
	}
	t := &Twister{next: twisterWords}
	state := &t.state
	state[0] = 19650218
	spread := func(i int) uint32 { return state[i-1] ^ state[i-1]>>30 }
	for i := 1; i < twisterWords; i++ {
		state[i] = 1812433253*spread(i) + uint32(i)
	}
	at := 1
	mix := func(factor, addend uint32) {
		state[at] = (state[at] ^ spread(at)*factor) + addend
		if at++; at == twisterWords {
			state[0], at = state[at-1], 1
		}
	}
	for round := range max(twisterWords, len(key)) {
		mix(1664525, key[round%len(key)]+uint32(round%len(key)))
	}
	for range twisterWords - 1 {
		mix(1566083941, -uint32(at))
	}
	state[0] = 1 << 31
	return t
}

func (t *Twister) word() uint32 {
	if t.next == twisterWords {
		for i := range t.state {
			y := t.state[i]&(1<<31) | t.state[(i+1)%twisterWords]&^(1<<31)
			t.state[i] = t.state[(i+397)%twisterWords] ^ y>>1 ^ (y&1)*0x9908b0df
		}
		t.next = 0
	}
	y := t.state[t.next]
	t.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below draws a number from 0 up to but not including limit, which must not be 0.
func (t *Twister) Below(limit uint32) uint32 {
	for {
		if n := t.word() >> bits.LeadingZeros32(limit); n < limit {
			return n
		}
	}
}
