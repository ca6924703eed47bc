package chain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// errReplyTooLarge is the cause of a fault whose reply passed Config.MaxReply.
var errReplyTooLarge = errors.New("the reply is too large")

// IsTooLarge reports whether a read failed because its reply would pass the limit.
func IsTooLarge(err error) bool { return errors.Is(err, errReplyTooLarge) }

// replyPlaces bounds the bytes in flight: a reply that grows past a size needs one of
// its few places. Small replies, which payments wait for, never queue behind large ones.
// Places are taken in one order, so those that hold some cannot all be waiting.
type replyPlaces map[int64]chan struct{}

func newReplyPlaces() replyPlaces {
	return replyPlaces{
		128 << 10: make(chan struct{}, 32),
		1 << 20:   make(chan struct{}, 8),
		4 << 20:   make(chan struct{}, 2),
		16 << 20:  make(chan struct{}, 1),
	}
}

// receive hands a whole body to use, and holds its places until that returns.
func (c *Client) receive(ctx context.Context, body io.Reader, use func([]byte) error) error {
	var (
		parts [][]byte
		size  int64
	)
	for ended := false; !ended; {
		if places := c.replyPlaces[size]; places != nil {
			select {
			case places <- struct{}{}:
				defer func() { <-places }()
			case <-ctx.Done():
				return &problem{Busy, "sent a large reply while this builder was reading as many as it has memory for", ctx.Err()}
			}
		}
		chunk := chunks.Get().(*[chunkSize]byte)
		defer chunks.Put(chunk)
		part := chunk[:0]
		for len(part) < chunkSize && !ended {
			n, err := body.Read(chunk[len(part):])
			if part, ended = chunk[:len(part)+n], errors.Is(err, io.EOF); err != nil && !ended {
				return interrupted(ctx, "broke off its reply", err)
			}
		}
		if parts, size = append(parts, part), size+int64(len(part)); size > c.config.MaxReply {
			return &problem{Refused, fmt.Sprintf("has more to send than the limit of %d bytes", c.config.MaxReply), errReplyTooLarge}
		}
	}
	if len(parts) == 1 {
		return use(parts[0])
	}
	return use(bytes.Join(parts, nil))
}
