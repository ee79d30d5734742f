package functions

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// Serve runs until ctx ends, then gives invocations in flight a moment to finish.
// Nothing depends on that: any step can die halfway without harm.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	const grace = 3 * time.Second
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: time.Hour}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// RefuseWebPages is for a handler outside Azure. It asks for no key, and any page
// in the user's browser can reach loopback, directly or by DNS rebinding.
func RefuseWebPages(next http.Handler) http.Handler {
	var crossOrigin http.CrossOriginProtection
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !safeurl.IsLoopback(r.Host) || crossOrigin.Check(r) != nil {
			_ = reply.NewProblem(http.StatusForbidden, "only programs on this machine may call").Write(w) // a Problem always encodes
			return
		}
		next.ServeHTTP(w, r)
	})
}
