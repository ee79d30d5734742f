package pacer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestAWaitIsLoggedOnceAndForgottenWhenItEnds(t *testing.T) {
	r := newRig(t, standin.Config{}, time.Minute, "a")
	var log strings.Builder
	ctx := zerolog.New(&log).WithContext(t.Context())
	ask := func() int {
		r.ok(r.Dispatch(ctx, []request.Message{r.message("a")}))
		return strings.Count(log.String(), `"event":"deferred"`)
	}
	r.equal(1, ask())
	r.equal(1, ask())

	_, err := r.Cancel(t.Context(), "a")
	r.ok(err)
	r.equal(2, ask())
}
