package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/shared/adopt/adopttest"
	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// reader has what the docs take their reader to have: a shell, a folder of
// files, a search service and an app with some history. All are on loopback.
type reader struct {
	t     *testing.T
	shell *interp.Runner
	// app and service are addresses. The app is `local`, once that is running.
	app, service string
	local        bool
}

// settings of the user's own must not reach the commands.
var settings = regexp.MustCompile(`(?i)^(SEARCH_|INDEXPACER_|ServiceBus|AzureWebJobs)`)

func newReader(t *testing.T) *reader {
	t.Helper()
	r := &reader{t: t}
	r.startServers()
	env := append(slices.DeleteFunc(os.Environ(), settings.MatchString),
		urlVariable+"="+r.app, endpointVariable+"="+r.service, beacon.DirVariable+"="+t.TempDir(), "no_proxy=127.0.0.1")
	var err error
	r.shell, err = interp.New(interp.Dir(r.writeFiles()), interp.Env(expand.ListEnviron(env...)), interp.Params("-o", "pipefail"), interp.ExecHandlers(r.exec))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *reader) startServers() {
	// Any service on loopback is named local.
	app := apptest.StartServices(r.t, []string{"local", "west"}, "tenant-42", "tenant-7", "trial-1", "gold-1")
	service := adopttest.Start(r.t, app.Search)
	for _, name := range []string{"tenant-10", "tenant-010", "tenant-020"} {
		service.Set(name, adopttest.Every("PT1H"))
	}
	for _, minutes := range []int{3, 0} {
		response, err := http.Post(app.URL+"/api/requests", "", strings.NewReader("tenant-42"))
		if err != nil {
			r.t.Fatal(err)
		}
		response.Body.Close()
		app.Tick(minutes)
	}
	var oneAtATime sync.Mutex
	r.service, r.app = service.URL, serverWith(r.t, func(w http.ResponseWriter, req *http.Request) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		// Time passes for whoever waits on a receipt.
		if app.Config.Handler.ServeHTTP(w, req); strings.Contains(req.URL.Path, "/requests/") {
			app.Tick(2)
		}
	})
}

func (r *reader) writeFiles() (folder string) {
	const policy = "rules: [{match: gold-*, weight: 4}]"
	files := map[string]string{
		"policy.yaml": policy, "new.yaml": policy, "week.csv": smallTrace,
		"tenants.csv": "indexer,documents\ntenant-7,3\n", "tenants.txt": "gold-1\ntrial-1\n",
		"adopted-local.json": fmt.Sprintf(`{"endpoint": %q}`, r.service),
	}
	for name := range strings.FieldsSeq("a b c d chatty mixed onboarding tldr bitnami") {
		files["traces/"+name+".csv"] = smallTrace
	}
	folder = r.t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			r.t.Fatal(err)
		}
	}
	return folder
}

var (
	appAddress     = regexp.MustCompile(`https://[\w-]+\.azurewebsites\.net|http://(127\.0\.0\.1|localhost):7071`)
	serviceAddress = regexp.MustCompile(`https://[\w-]+\.search\.windows\.net`)
	ownNames       = strings.NewReplacer("go run ./cmd/indexpacer", "indexpacer", "adopted-contoso", "adopted-local")
)

// follow runs a script, with each statement as a test.
func (r *reader) follow(script string) {
	script = serviceAddress.ReplaceAllString(appAddress.ReplaceAllString(ownNames.Replace(script), r.app), r.service)
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		r.t.Fatalf("%v in:\n%s", err, script)
	}
	for _, statement := range file.Stmts {
		r.t.Run(strings.Join(strings.Fields(script[statement.Pos().Offset():statement.End().Offset()]), " "), func(t *testing.T) {
			if why := whySkipped(statement); why != "" {
				t.Skip(why)
			}
			var output lockedBuffer
			if err := errors.Join(interp.StdIO(nil, &output, &output)(r.shell), r.shell.Run(t.Context(), statement)); err != nil {
				t.Errorf("%v\n%s", err, &output.text)
			}
		})
	}
}

// lockedBuffer is written by both ends of a pipe.
type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// exec runs this binary for indexpacer, and other programs as the shell would.
func (r *reader) exec(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		sh := interp.HandlerCtx(ctx)
		var env []string
		for name, variable := range sh.Env.Each {
			if variable.Exported {
				env = append(env, name+"="+sh.Env.Get(name).String())
			}
		}
		if err := staysOnLoopback(args, env); err != nil {
			return err
		}
		if args[0] != "indexpacer" {
			return next(ctx, args)
		}
		// Only a whole stack has the tables and queues that doctor checks.
		if args[1] == "doctor" && !r.local {
			if err := r.startLocal(sh.Dir, env, "local", "--no-demo"); err != nil {
				return err
			}
		}
		if args[1] == "local" {
			return r.startLocal(sh.Dir, env, args[1:]...)
		}
		cmd := r.program(ctx, sh.Dir, env, scaledDown(args[1:])...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = sh.Stdin, sh.Stdout, sh.Stderr
		return cmd.Run()
	}
}

// scaledDown adds a flag to the commands that would simulate whole busy weeks,
// which takes up to 20 s each.
func scaledDown(args []string) []string {
	switch {
	case args[0] == "simulate" && !slices.Contains(args, "--trace"):
		return append(args, "--load", "0.02")
	case args[0] == "capacity":
		return append(args, "--max-indexers", "3")
	}
	return args
}

var hostInURL = regexp.MustCompile(`://([^/:;\s]+)`)

// staysOnLoopback refuses a command that names an address which follow did not replace.
func staysOnLoopback(args, env []string) error {
	named := slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return !settings.MatchString(variable) })
	hosts := hostInURL.FindAllStringSubmatch(strings.Join(append(named, args...), " "), -1)
	for _, host := range hosts {
		// A blob's URL is only a name to indexpacer.
		if isBlob := args[0] == "indexpacer" && strings.HasSuffix(host[1], ".blob.core.windows.net"); !isBlob && !safeurl.IsLoopback(host[1]) {
			return fmt.Errorf("%s has no stand-in", host[1])
		}
	}
	if args[0] == "curl" && !hostInURL.MatchString(strings.Join(args, " ")) {
		return errors.New("curl's address must begin with its scheme")
	}
	return nil
}

func (r *reader) program(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.CommandContext(ctx, self, args...)
	if cmd.Dir, cmd.Env = dir, env; r.local {
		// Commands find it by themselves.
		cmd.Env = append(cmd.Env, urlVariable+"=", endpointVariable+"=")
	}
	return cmd
}

var runningAt = regexp.MustCompile(`is running at (\S+)`)

// startLocal leaves it running, as in another terminal, and on a port that is free.
func (r *reader) startLocal(dir string, env []string, args ...string) error {
	r.local = true
	cmd := r.program(r.t.Context(), dir, env, append(args, "--port", "0")...)
	cmd.Cancel = func() error { return interrupt(cmd.Process) }
	var failure strings.Builder
	cmd.Stderr = &failure
	screen, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		if found := runningAt.FindStringSubmatch(lines.Text()); found != nil {
			r.app = found[1]
			go func() { _, _ = io.Copy(io.Discard, screen) }()
			r.t.Cleanup(func() { _ = cmd.Wait() })
			return nil
		}
	}
	return fmt.Errorf("it ended with %w before it was ready: %s", cmd.Wait(), &failure)
}

// interrupt is Ctrl-C, which Windows can't send.
func interrupt(process *os.Process) error {
	if process.Signal(os.Interrupt) != nil {
		return process.Kill()
	}
	return nil
}

func TestTheDocsCannotLeadATestOffThisMachine(t *testing.T) {
	for line, stays := range map[string]bool{
		"curl -d a http://127.0.0.1:1/api":                            true,
		"indexpacer explain https://a.blob.core.windows.net/c/b":      true,
		"curl https://a.blob.core.windows.net/c/b":                    false,
		"curl app.example":                                            false,
		"indexpacer status --url https://app.example":                 false,
		"indexpacer local --service-bus Endpoint=sb://bus.example/;a": false,
	} {
		if err := staysOnLoopback(strings.Fields(line), nil); (err == nil) != stays {
			t.Errorf("%s: %v", line, err)
		}
	}
	if staysOnLoopback([]string{"indexpacer", "status"}, []string{"INDEXPACER_URL=https://app.example"}) == nil {
		t.Error("a setting may name any host")
	}
}
