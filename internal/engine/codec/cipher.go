package codec

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rc4"
	"crypto/sha256"
	"strings"
)

// A Cipher says how data was encrypted.
type Cipher struct {
	// Algorithm is aes, des, des3, rc4 or fernet. The last two need only Key,
	// which for Fernet is in base64, as is the token.
	Algorithm string
	// Mode is cbc, ecb, ctr, cfb (whole blocks), cfb8, ofb or gcm.
	Mode string
	// Key and IV are raw bytes. For ctr, a short IV is a nonce before a counter from 0.
	Key, IV string
	// Unpad removes PKCS #7 padding after cbc or ecb, and fails if it is wrong.
	Unpad bool
}

// Decrypt returns the plaintext, which is never longer than input. With gcm the
// tag is not checked; if input ends in a valid one, it is dropped.
func Decrypt(c Cipher, input string) (string, bool) {
	switch c.Algorithm {
	case "fernet":
		return decryptFernet(c.Key, input)
	case "rc4":
		stream, err := rc4.NewCipher([]byte(c.Key))
		if err != nil {
			return "", false
		}
		data := []byte(input)
		stream.XORKeyStream(data, data)
		return string(data), true
	}
	block, ok := c.block()
	if !ok {
		return "", false
	}
	iv, data := []byte(c.IV), []byte(input)
	switch c.Mode {
	case "ecb", "cbc":
		return c.decryptBlocks(block, iv, data)
	case "gcm":
		return decryptGCM(block, iv, data)
	case "ctr":
		iv = append(iv, make([]byte, max(block.BlockSize()-len(iv), 0))...)
	}
	if len(iv) != block.BlockSize() {
		return "", false
	}
	switch c.Mode {
	case "ctr":
		cipher.NewCTR(block, iv).XORKeyStream(data, data)
	case "cfb", "ofb":
		decryptFeedback(block, iv, data, block.BlockSize(), c.Mode == "ofb")
	case "cfb8":
		decryptFeedback(block, iv, data, 1, false)
	default:
		return "", false
	}
	return string(data), true
}

func (c Cipher) block() (cipher.Block, bool) {
	var block cipher.Block
	var err error
	switch key := []byte(c.Key); c.Algorithm {
	case "aes":
		block, err = aes.NewCipher(key)
	case "des":
		block, err = des.NewCipher(key)
	case "des3":
		if len(key) == 2*des.BlockSize {
			key = append(key, key[:des.BlockSize]...)
		}
		block, err = des.NewTripleDESCipher(key)
	default:
		return nil, false
	}
	return block, err == nil
}

func (c Cipher) decryptBlocks(block cipher.Block, iv, data []byte) (string, bool) {
	size := block.BlockSize()
	switch {
	case len(data)%size != 0, c.Mode == "cbc" && len(iv) != size:
		return "", false
	case c.Mode == "cbc":
		cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	default:
		for rest := data; len(rest) > 0; rest = rest[size:] {
			block.Decrypt(rest, rest)
		}
	}
	if !c.Unpad {
		return string(data), true
	}
	if len(data) == 0 {
		return "", false
	}
	pad := data[len(data)-1]
	if pad == 0 || int(pad) > size || !bytes.HasSuffix(data, bytes.Repeat([]byte{pad}, int(pad))) {
		return "", false
	}
	return string(data[:len(data)-int(pad)]), true
}

// decryptFeedback is CFB with the given segment size, or OFB if the key stream
// is fed back instead of the ciphertext.
func decryptFeedback(block cipher.Block, register, data []byte, segment int, feedKeyStream bool) {
	keyStream := make([]byte, len(register))
	for len(data) > 0 {
		block.Encrypt(keyStream, register)
		n := min(segment, len(data))
		feedback := data[:n]
		if feedKeyStream {
			feedback = keyStream[:n]
		}
		copy(register[copy(register, register[n:]):], feedback)
		for i := range n {
			data[i] ^= keyStream[i]
		}
		data = data[n:]
	}
}

func decryptGCM(block cipher.Block, nonce, data []byte) (string, bool) {
	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return "", false
	}
	if plain, err := gcm.Open(nil, nonce, data, nil); err == nil {
		return string(plain), true
	}
	// GCM is a counter mode, so sealing the ciphertext undoes it.
	return string(gcm.Seal(nil, nonce, data, nil)[:len(data)]), true
}

func decryptFernet(encodedKey, encodedToken string) (string, bool) {
	const keySize, ivStart, ivEnd = 32, 9, 9 + aes.BlockSize
	key, _ := Apply("base64", encodedKey, keySize)
	token, _ := Apply("base64", encodedToken, len(encodedToken))
	if len(key) != keySize || len(token) < ivEnd+sha256.Size || !strings.HasPrefix(token, "\x80") {
		return "", false
	}
	signed := token[:len(token)-sha256.Size]
	mac := hmac.New(sha256.New, []byte(key[:keySize/2]))
	mac.Write([]byte(signed))
	if string(mac.Sum(nil)) != token[len(signed):] {
		return "", false
	}
	return Decrypt(Cipher{Algorithm: "aes", Mode: "cbc", Key: key[keySize/2:], IV: signed[ivStart:ivEnd], Unpad: true}, signed[ivEnd:])
}

// MaxPBKDF2Rounds bounds the rounds of PBKDF2, summed over the blocks of the key.
// That many take most of a second, so callers should charge rounds to their budget.
const MaxPBKDF2Rounds = 1_500_000

// PBKDF2 derives a key of at most 1024 bytes with md5, sha1, sha256 or sha512.
func PBKDF2(hash, password, salt string, rounds, length int) (string, bool) {
	newHash := hashes[hash]
	if newHash == nil || rounds < 1 || length < 1 || length > 1024 {
		return "", false
	}
	size := newHash().Size()
	if blocks := (length + size - 1) / size; rounds > MaxPBKDF2Rounds/blocks {
		return "", false
	}
	key, err := pbkdf2.Key(newHash, password, []byte(salt), rounds, length)
	return string(key), err == nil
}
