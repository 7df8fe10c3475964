//go:build !linux

package memory

import "errors"

func fromResourceLimits() (uint64, error) { return 0, errors.ErrUnsupported }
