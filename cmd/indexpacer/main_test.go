package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/shared/config"
)

// TestMain lets the test binary be the program too, for tests that need a process.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") || os.Getenv("COMP_LINE") != "" {
		os.Exit(runProcess(noSignIn))
	}
	os.Exit(m.Run())
}

// noSignIn keeps a test that names a real host by mistake from reaching it.
func noSignIn(config.Identity) (azcore.TokenCredential, error) {
	return nil, errors.New("tests sign in nowhere")
}

// shell runs command lines with its own stdin and environment.
type shell struct {
	t     *testing.T
	stdin string
	env   []string
}

// newShell sees no `local` but one that the test itself publishes.
func newShell(t *testing.T, env ...string) shell {
	t.Helper()
	t.Setenv(beacon.DirVariable, t.TempDir())
	return shell{t: t, env: env}
}

func (s shell) piping(stdin string) shell {
	s.stdin = stdin
	return s
}

type transcript struct {
	t              *testing.T
	stdout, stderr string
}

// run fails the test unless the command exits with code.
func (s shell) run(code int, args ...string) transcript {
	s.t.Helper()
	var stdout, stderr strings.Builder
	got := run(s.t.Context(), args, &console{stdin: strings.NewReader(s.stdin), stdout: &stdout, stderr: &stderr, getenv: config.Getenv(s.env), credentials: noSignIn})
	if got != code {
		s.t.Fatalf("%q exited with %d, want %d\n%s%s", args, got, code, &stdout, &stderr)
	}
	return transcript{s.t, stdout.String(), stderr.String()}
}

func (o transcript) prints(parts ...string) transcript  { o.t.Helper(); return o.has(o.stdout, parts) }
func (o transcript) remarks(parts ...string) transcript { o.t.Helper(); return o.has(o.stderr, parts) }

// has ignores how wide a gap is, so that tests need not align columns.
func (o transcript) has(text string, parts []string) transcript {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			o.t.Errorf("no %q in:\n%s", part, text)
		}
	}
	return o
}

func fileWith(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHelpAndUsage(t *testing.T) {
	sh := newShell(t)
	sh.run(0).prints("Usage: indexpacer <command>", "enqueue", "policy apply")
	sh.run(0, "policy", "apply", "--help").prints("$INDEXPACER_URL", "INDEXPACER_CONTROL_KEY")
	sh.run(0, "version").prints("indexpacer ", "(go1.")
	sh.run(0, "--version").prints("(go1.")
	sh.run(0, "help").prints("Usage: indexpacer <command>")
	sh.run(0, "help", "policy", "apply").prints("Usage: indexpacer policy apply")
	sh.run(exitUsage, "stauts").remarks(`did you mean "status"`, "--help")
	sh.run(exitUsage, "status", "--\x1b[2J").remarks(`\x1b[2J`)
}

func TestCtrlCEndsTheWaitForStdin(t *testing.T) {
	stdin, open := io.Pipe()
	defer open.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if code := run(ctx, []string{"policy", "check", "-"}, &console{stdin: stdin, stdout: t.Output(), stderr: t.Output(), getenv: config.Getenv(nil)}); code != exitInterrupted {
		t.Errorf("exit code %d, want %d", code, exitInterrupted)
	}
}
