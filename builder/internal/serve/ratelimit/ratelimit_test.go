package ratelimit

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWindowSlides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := NewMemory(2)
		take := func() time.Duration { return limiter.Take(t.Context(), "alice") }
		assert.Zero(t, take())
		time.Sleep(40 * time.Second)
		assert.Zero(t, take())
		assert.Equal(t, 20*time.Second, take())
		assert.Zero(t, limiter.Take(t.Context(), "bob"))

		time.Sleep(20 * time.Second)
		assert.Zero(t, take(), "the wait that was promised is enough, and the refusal cost nothing")
		assert.Equal(t, 40*time.Second, take())
	})
}

func TestCallersAreBoundedAndAnActiveOneIsKept(t *testing.T) {
	limiter := NewMemory(1)
	limiter.Take(t.Context(), "flood")
	for i := range 2 * MaxCallers {
		limiter.Take(t.Context(), strconv.Itoa(i))
		if i%1000 == 0 {
			assert.Positive(t, limiter.Take(t.Context(), "flood"))
		}
	}
	assert.Equal(t, MaxCallers, limiter.calls.Len())
}
