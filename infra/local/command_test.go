//go:build unix

package local_test

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// terminal runs the binary as a user would, away from the checkout.
type terminal struct {
	*testing.T
	dir string
	env []string
}

func newTerminal(t *testing.T, env ...string) *terminal {
	dir := t.TempDir()
	// Whoever runs the tests may have settings for a real app.
	own := slices.DeleteFunc(os.Environ(), regexp.MustCompile(`(?i)^(SEARCH_|INDEXPACER_|ServiceBus|Azure)`).MatchString)
	return &terminal{t, dir, slices.Concat(own, env, []string{beacon.DirVariable + "=" + dir})}
}

func (t *terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary(), args...)
	cmd.Dir, cmd.Env = t.dir, t.env
	return cmd
}

func (t *terminal) run(args ...string) string {
	t.Helper()
	out, err := t.command(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

// job is an `indexpacer local` in the foreground.
type job struct {
	*testing.T
	cmd *exec.Cmd
	url string

	mu  sync.Mutex
	out bytes.Buffer
}

func (t *terminal) local(args ...string) *job {
	t.Helper()
	j := &job{T: t.T, cmd: t.command(append([]string{"local", "--port", "0"}, args...)...)}
	j.cmd.Stdout, j.cmd.Stderr = j, j
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as a shell does
	must(t, j.cmd.Start())
	t.Cleanup(func() {
		_ = j.cmd.Process.Signal(os.Interrupt)
		_ = j.cmd.Wait()
		if t.Failed() {
			t.Log(j.output())
		}
	})
	j.url = j.expect(`running at (\S+)`)[1]
	return j
}

func (j *job) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.out.Write(p)
}

func (j *job) output() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.out.String()
}

// expect waits for output that matches, and returns the submatches.
func (j *job) expect(pattern string) (match []string) {
	j.Helper()
	await(j, "the output shows "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(j.output())
		return match != nil
	})
	return match
}

// children maps the id of each of the job's processes to its command line.
func (j *job) children() map[int]string {
	j.Helper()
	children := map[int]string{}
	for _, p := range processes(j.T) {
		if p.parent == j.cmd.Process.Pid {
			children[p.id] = p.command
		}
	}
	if len(children) != 3 {
		j.Fatalf("want Azurite, the broker and the handler, got %v", children)
	}
	return children
}

type process struct {
	id, parent int
	command    string
}

func processes(t *testing.T) (living []process) {
	out, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,command=").Output()
	must(t, err)
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); fields[2][0] != 'Z' {
			id, _ := strconv.Atoi(fields[0])
			parent, _ := strconv.Atoi(fields[1])
			living = append(living, process{id, parent, strings.Join(fields[3:], " ")})
		}
	}
	return living
}

func anyAlive(t *testing.T, children map[int]string) bool {
	return slices.ContainsFunc(processes(t), func(p process) bool { return children[p.id] != "" })
}

func TestDemoTellsItsStoryThenServesTheUser(t *testing.T) {
	if testing.Short() {
		t.Skip("the demo takes most of a minute")
	}
	t.Parallel()
	terminal := newTerminal(t)
	local := terminal.local("--lookback", "1s")
	local.expect(`The demo is over`)

	story := `(?s)coalesced.* run .* served .* budget .* deferred .*no_budget.* reset .* run .* served .*The demo is over`
	if out := local.output(); !regexp.MustCompile(story).MatchString(out) || strings.Count(out, "\n") > 80 || strings.Contains(out, "\x1b") {
		t.Errorf("want the whole story, in under 80 lines and with no colour")
	}
	terminal.run("enqueue", "my-own")
	local.expect(`served +my-own`)
}

func TestStoppingLeavesNothingBehindAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*job, map[int]string){
		"Ctrl-C": func(j *job, children map[int]string) {
			must(j, syscall.Kill(-j.cmd.Process.Pid, syscall.SIGINT))
			must(j, j.cmd.Wait())
			if anyAlive(j.T, children) {
				j.Errorf("some of %v outlived it", children)
			}
		},
		"SIGKILL": func(j *job, children map[int]string) {
			must(j, j.cmd.Process.Kill())
			await(j, "its children have gone", func() bool { return !anyAlive(j.T, children) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			terminal := newTerminal(t, "TMPDIR="+temp)
			first := terminal.local("--dir", "my state", "--no-demo", "--lookback", "1h")
			children := first.children()
			queue, err := bus.Open(bus.Connection{ConnectionString: first.expect(`Endpoint=\S+`)[0]}, "indexer-requests")
			must(t, err)
			// The stop finds some of these in the queue, and the last only in Azurite's memory.
			_, err = queue.Send(t.Context(), slices.Repeat([][]byte{[]byte("by-queue")}, 3000)...)
			must(t, err)
			_, err = call[any](http.MethodPost, first.url+"/api/requests", "by-http")
			must(t, err)
			stop(first, children)
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left in the temporary folder: %v", left)
			}

			second := terminal.local("--dir", "my state", "--lookback", "1h")
			second.expect(`continuing from .*my state`)
			await(t, "every request waits again", func() bool {
				status, _ := call[report.Status](http.MethodGet, second.url+"/api/status", "")
				waiting := map[string]int{}
				for _, wait := range status.Waiting {
					waiting[wait.Indexer] = wait.Requests
				}
				return waiting["by-http"] == 1 && waiting["by-queue"] >= 3000
			})
			if strings.Contains(second.output(), "Demo") {
				t.Error("the demo was played over the saved state")
			}
		})
	}
}

func TestDeadHandlerIsReplacedButDeadStorageEndsTheRun(t *testing.T) {
	t.Parallel()
	terminal := newTerminal(t)
	local := terminal.local("--no-demo", "--lookback", "0")
	children := local.children()
	kill := func(ending string) {
		for id, command := range children {
			if strings.HasSuffix(command, ending) {
				must(t, syscall.Kill(id, syscall.SIGKILL))
			}
		}
	}

	kill(" serve")
	terminal.run("enqueue", "tenant-1")
	local.expect(`(?s)restarting the handler.*served +tenant-1`)

	children = local.children()
	kill("main.js")
	local.expect(`indexpacer: Azurite stopped`)
	if local.cmd.Wait() == nil || anyAlive(t, children) {
		t.Errorf("want a failure, and none of %v left", children)
	}
}

func TestOnlyFlagsLeadToOutsideServices(t *testing.T) {
	t.Parallel()
	model := standin.New(standin.Config{APIKey: searchKey}, time.Now)
	model.Add("theirs")
	var calls atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		model.Handler().ServeHTTP(w, r)
	}))
	t.Cleanup(service.Close)
	serviceBus := brokertest.ConnectionString(t, "their-queue")
	terminal := newTerminal(t, "SEARCH_ENDPOINT="+service.URL, "SEARCH_API_KEY="+searchKey,
		"azurewebjobsservicebus="+serviceBus, "INDEXPACER_RUNS_AT_ONCE=many")

	local := terminal.local("--no-demo", "--lookback", "0")
	terminal.run(append(strings.Fields(local.expect(`enqueue --url \S+`)[0]), "theirs")...)
	local.expect(`served +theirs`)
	if calls.Load() > 0 || strings.Contains(local.output(), "trouble") {
		t.Fatalf("settings in the environment reached the handler: %d calls", calls.Load())
	}

	local = terminal.local("--search-endpoint", service.URL, "--service-bus", serviceBus, "--queue", "their-queue", "--lookback", "0", "--tick", "200ms")
	queue, err := bus.Open(bus.Connection{ConnectionString: serviceBus}, "their-queue")
	must(t, err)
	_, err = queue.Send(t.Context(), []byte("theirs"))
	must(t, err)
	local.expect(`served +theirs`)
	if runs := model.Record().Calls; len(runs) != 1 || regexp.MustCompile(`Demo|SharedAccessKey|`+searchKey).MatchString(local.output()) {
		t.Errorf("want one run, no demo and no key in the output; got %+v", runs)
	}
}

func TestPolicyFlag(t *testing.T) {
	t.Parallel()
	terminal := newTerminal(t)
	must(t, os.WriteFile(filepath.Join(terminal.dir, "policy.yaml"), []byte("rules:\n  - match: eager-*\n    lookback: 0s\n"), 0o600))
	local := terminal.local("--no-demo", "--lookback", "1h", "--policy", "policy.yaml")
	terminal.run("enqueue", "eager-1")
	local.expect(`served +eager-1`)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	busy := t.TempDir()
	newTerminal(t).local("--no-demo", "--dir", busy)
	misspelt := filepath.Join(t.TempDir(), "policy.yaml")
	must(t, os.WriteFile(misspelt, []byte("rules:\n  - match: a\n    lookbak: 1s\n"), 0o600))

	for _, c := range []struct {
		env, want string
		args      []string
	}{
		{args: []string{"--port", port}, want: "cannot listen on port " + port + ".*--port"},
		{env: "PATH=" + t.TempDir(), want: "node is not on the PATH.*nodejs.org"},
		{args: []string{"--dir", busy}, want: "another .* is using"},
		{args: []string{"--dir", misspelt}, want: "folder for state"},
		{args: []string{"--policy", misspelt}, want: "(?s)policy.yaml.*lookbak"},
		{args: []string{"--tick", "soon"}, want: "--tick"},
		{args: []string{"--tick", "0"}, want: "--tick"},
		{args: []string{"--lookback", "100h"}, want: "--lookback"},
		{args: []string{"--search-endpoint", "ftp://127.0.0.1"}, want: "--search-endpoint"},
		{args: []string{"--service-bus", brokertest.ConnectionString(t, "other")}, want: "no queue 'indexer-requests'"},
	} {
		out, err := newTerminal(t, strings.Fields(c.env)...).command(append([]string{"local", "--port", "0"}, c.args...)...).CombinedOutput()
		if err == nil || !regexp.MustCompile(c.want).Match(out) {
			t.Errorf("%v: got %v and %q, want %q", c.args, err, out, c.want)
		}
	}
}
