package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer/shared/request"
)

const (
	// One call takes at most deadLetterBatches batches, and begins none after
	// deadLetterTime. The rest wait for the next call.
	deadLetterBatch   = 250
	deadLetterBatches = 20
	deadLetterTime    = 10 * time.Second
	// deadLetterWait bounds opening a link and getting what a peek has shown.
	// It doesn't come if another instance has locked it.
	deadLetterWait = 3 * time.Second
	settlesAtOnce  = 32
)

// Recorder makes messages durable, or fails.
type Recorder = func(context.Context, []request.Message) error

// DeadLetters passes dead-lettered messages to record in batches, each with its
// original id, body and enqueue time, and removes those that record accepts.
// With no dead letters it costs one round trip.
func (q *Queue) DeadLetters(ctx context.Context, record Recorder) error {
	if err := q.drainDeadLetters(ctx, record); err != nil {
		return fmt.Errorf("recover dead letters of queue %s: %w", q.name, err)
	}
	return nil
}

func (q *Queue) drainDeadLetters(ctx context.Context, record Recorder) error {
	began := time.Now()
	for range deadLetterBatches {
		if found, err := q.hasDeadLetters(ctx); !found {
			return err
		}
		taken, err := q.takeDeadLetters(ctx, record)
		if err != nil || taken == 0 || time.Since(began) > deadLetterTime {
			return err
		}
	}
	return nil
}

func (q *Queue) hasDeadLetters(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, sideTimeout)
	defer cancel()
	first, err := q.lookout.PeekMessages(ctx, 1, &azservicebus.PeekMessagesOptions{FromSequenceNumber: new(int64(0))})
	return len(first) > 0, err
}

// takeDeadLetters handles one batch on a link of its own, since a link left
// open with credit would go on locking messages that nobody reads.
func (q *Queue) takeDeadLetters(ctx context.Context, record Recorder) (int, error) {
	receiver, err := q.deadLetterReceiver()
	if err != nil {
		return 0, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sideTimeout)
		defer cancel()
		_ = receiver.Close(ctx) // locks expire by themselves
	}()

	waiting, cancel := context.WithTimeout(ctx, deadLetterWait)
	defer cancel()
	received, err := receiver.ReceiveMessages(waiting, deadLetterBatch, nil)
	if len(received) == 0 {
		if waiting.Err() != nil {
			return 0, ctx.Err()
		}
		return 0, err
	}
	return len(received), recordInParts(ctx, receiver, received, record)
}

// recordInParts takes large messages a few at a time, so that a batch which was
// too much for one invocation is not too much again.
func recordInParts(ctx context.Context, receiver *azservicebus.Receiver, rest []*azservicebus.ReceivedMessage, record Recorder) error {
	for len(rest) > 0 {
		part := firstPart(rest)
		if err := record(ctx, part); err != nil {
			return errors.Join(err, Settle(ctx, receiver, rest, false))
		}
		if err := Settle(ctx, receiver, rest[:len(part)], true); err != nil {
			return err
		}
		rest = rest[len(part):]
	}
	return nil
}

func firstPart(received []*azservicebus.ReceivedMessage) (part []request.Message) {
	size := 0
	for _, m := range received {
		message := request.Message{ID: m.MessageID, Body: m.Body}
		if m.EnqueuedTime != nil {
			message.Enqueued = m.EnqueuedTime.UTC()
		}
		if part, size = append(part, message), size+len(m.Body); size >= request.MaxMessageBytes {
			break
		}
	}
	return part
}

// Settle completes messages that were handled, or else abandons them so that
// they are delivered again. It goes on even if ctx is cancelled.
func Settle(ctx context.Context, receiver *azservicebus.Receiver, messages []*azservicebus.ReceivedMessage, handled bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sideTimeout)
	defer cancel()
	var settling errgroup.Group
	settling.SetLimit(settlesAtOnce)
	for _, message := range messages {
		settling.Go(func() error {
			if handled {
				return receiver.CompleteMessage(ctx, message, nil)
			}
			return receiver.AbandonMessage(ctx, message, nil)
		})
	}
	return settling.Wait()
}

func (q *Queue) deadLetterReceiver() (*azservicebus.Receiver, error) {
	return q.client.NewReceiverForQueue(q.name, &azservicebus.ReceiverOptions{SubQueue: azservicebus.SubQueueDeadLetter})
}
