package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"time"
)

// A Role says what a token may do. Each includes those before it.
type Role string

// The roles.
const (
	Read   Role = "read"
	Submit Role = "submit"
	Admin  Role = "admin"
)

// Covers reports whether r may do all that other may.
func (r Role) Covers(other Role) bool {
	roles := []Role{Read, Submit, Admin}
	return slices.Index(roles, r) >= slices.Index(roles, other)
}

// SessionLifetime is how long a sign-in to the pages lasts.
const SessionLifetime = 12 * time.Hour

// A Caller is who holds a token or a session.
type Caller struct {
	Name string
	Role Role
	// expires is zero for a token.
	expires time.Time
}

func (c *Caller) fields() []any { return []any{&c.Name, &c.Role, instant{&c.expires}} }

// A Token is all that is known of one but its hash.
type Token struct {
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
}

func (t *Token) fields() []any { return []any{&t.Name, &t.Role, instant{&t.Created}} }

// hashOf needs no salt or stretching, as secrets are random and long.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// AddToken returns the secret of a new token, which cannot be had again.
func (s *Store) AddToken(ctx context.Context, name string, role Role) (string, error) {
	if !regexp.MustCompile(`^[\pL\pN][\pL\pN._@+-]{0,63}$`).MatchString(name) {
		return "", Refuse(ErrInvalid, "%q cannot name a token: use up to 64 letters, digits and ._@+-", name)
	}
	secret := "customs_" + rand.Text()
	return secret, s.write(ctx, func(t *transaction) error {
		t.revises = true
		if t.exec(`INSERT INTO tokens (hash, name, role, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, hashOf(secret), name, role, now()) == 0 {
			return Refuse(ErrConflict, "there is a token named %s already: revoke it, or choose another name", name)
		}
		return nil
	})
}

// RevokeToken ends a token and its sessions.
func (s *Store) RevokeToken(ctx context.Context, name string) error {
	return s.write(ctx, func(t *transaction) error {
		t.revises = true
		if t.exec(`UPDATE tokens SET revoked_at = $1 WHERE name = $2 AND revoked_at = 0`, now(), storable(name, maxName)) == 0 {
			return Refuse(ErrNotFound, "there is no token named %q", name)
		}
		return nil
	})
}

// Tokens returns those in force, by name.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return list[Token](ctx, s.reader, `SELECT name, role, created_at FROM tokens WHERE revoked_at = 0 ORDER BY name`)
}

// HasTokens reports whether a token was ever made: revoking the last must not let everyone in.
func (s *Store) HasTokens(ctx context.Context, at Revision) (bool, error) {
	return s.guarded.get(at, struct{}{}, func() (bool, error) {
		count, err := one[value[int]](ctx, s.reader, `SELECT count(*) FROM tokens`)
		return count.v > 0, err
	})
}

// Identify returns who holds the secret of a token or a session, or ErrNotFound.
func (s *Store) Identify(ctx context.Context, at Revision, secret string) (Caller, error) {
	hash := hashOf(secret)
	caller, err := s.access.get(at, hash, func() (Caller, error) {
		return one[Caller](ctx, s.reader, `SELECT name, role, 0 FROM tokens WHERE hash = $1 AND revoked_at = 0 UNION ALL
			SELECT name, role, expires_at FROM sessions JOIN tokens ON tokens.hash = token_hash WHERE sessions.hash = $1 AND revoked_at = 0 UNION ALL
			SELECT name, role, expires_at FROM provider_sessions WHERE hash = $1`, hash)
	})
	if err == nil && !caller.expires.IsZero() && time.Now().After(caller.expires) {
		return Caller{}, ErrNotFound
	}
	return caller, err
}

// StartSession exchanges a token for a secret that ends by itself, or returns ErrNotFound.
func (s *Store) StartSession(ctx context.Context, token string) (string, error) {
	secret := rand.Text()
	return secret, s.write(ctx, func(t *transaction) error {
		if _, found := oneIn[value[int]](t, `SELECT 1 FROM tokens WHERE hash = $1 AND revoked_at = 0`, hashOf(token)); !found {
			return ErrNotFound
		}
		t.exec(`INSERT INTO sessions (hash, token_hash, expires_at) VALUES ($1, $2, $3)`, hashOf(secret), hashOf(token), now()+SessionLifetime.Milliseconds())
		return nil
	})
}

// StartProviderSession returns the secret of a session for someone whom an OpenID provider vouches for.
func (s *Store) StartProviderSession(ctx context.Context, who Caller) (string, error) {
	secret := rand.Text()
	_, err := s.writer.ExecContext(ctx, `INSERT INTO provider_sessions (hash, name, role, expires_at) VALUES ($1, $2, $3, $4)`,
		hashOf(secret), storable(who.Name, maxName), who.Role, now()+SessionLifetime.Milliseconds())
	return secret, err
}

// EndSession makes a session's secret worthless.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	return s.write(ctx, func(t *transaction) error {
		t.revises = t.exec(`DELETE FROM sessions WHERE hash = $1`, hashOf(secret))+
			t.exec(`DELETE FROM provider_sessions WHERE hash = $1`, hashOf(secret)) > 0
		return nil
	})
}
