package pacer

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

type actorKey struct{}

// WithActor names who is behind the actions that are taken with the context.
func WithActor(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, fmt.Sprintf("%.128s", name))
}

// act commits an action together with its record, and then starts what it has
// made due. do must change nothing if it refuses.
func (p *Pacer) act(ctx context.Context, verb, target string, do func(*change) (result string, refusal error)) (ledger.Action, error) {
	by, _ := ctx.Value(actorKey{}).(string)
	action := ledger.Action{Action: verb, Target: target, By: by}
	if err := p.ledger.CatchUp(ctx); err != nil {
		return action, err
	}
	var refusal error
	err := p.update(ctx, func(c *change) {
		action.At = c.now
		if action.Result, refusal = do(c); refusal == nil {
			action = c.AddAction(action)
			c.notify(zerolog.InfoLevel, "action", action.Result, func(e *zerolog.Event) { e.Str("action", verb).Str("target", target).Str("by", by) })
		}
	})
	if err != nil {
		return action, err
	}
	if refusal != nil {
		return action, &RefusedError{refusal}
	}
	p.follow(ctx, pass{}, false)
	return action, nil
}
