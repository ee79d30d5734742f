package local_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/infra/local/broker"
	"github.com/indexpacer/indexpacer/shared/ledger"
)

// BenchmarkInterfaces times what users touch, through real processes. Run it
// with -benchtime 1x: each measure repeats itself, and gives its median.
func BenchmarkInterfaces(b *testing.B) {
	for _, indexers := range []int{30, 300, 1000, 3000, 10_000, 30_000} {
		for _, days := range []int{0, 30} {
			b.Run(fmt.Sprintf("indexers=%d/days=%d", indexers, days), func(b *testing.B) { measureInterfaces(b, indexers, days) })
		}
	}
}

func measureInterfaces(b *testing.B, indexers, days int) {
	ran := make(chan traffic, 1)
	var r *rig
	r = newRig(b, setup{
		instances: 2, indexers: indexers, tick: time.Minute, quiet: true,
		prepare: func(r *rig) { r.seed(indexers, days) },
		onRun: func() {
			select {
			case ran <- r.traffic():
			default:
			}
		},
	})
	// As in Azure, the timer has an instance of its own, so each message follows another's commit.
	in, timer := r.instances[0], r.instances[1]
	tick := func() { timer.host.Fire(b.Context(), "sample") }
	run := func(command string, on *instance) {
		out, err := exec.Command(binary(), append(strings.Fields(command), "--url", on.url)...).CombinedOutput()
		if err != nil {
			b.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
	report := func(name string, repeats int, do func()) {
		r.measure(b, name, repeats, func() traffic { do(); return r.traffic() }, nil)
	}
	report("idle tick", 15, tick)

	in.host.Listen()
	next := 0
	r.measure(b, "message to search.run", 15, func() traffic {
		r.request(0, tenant(next%indexers))
		next++
		return <-ran
	}, func() {
		await(b, "the pass is over", func() bool { return len(in.logged("run_started")) == next })
		tick()
	})

	// Reports cost most when every indexer waits.
	r.search.Spend(24 * time.Hour)
	tick()
	all := make([]string, indexers)
	for i := range all {
		all[i] = tenant(i)
	}
	r.request(time.Second, all...)
	r.awaitRecorded(next + indexers)
	report("tick with all waiting", 5, tick)
	for _, command := range []string{"status", "explain tenant-7", "history tenant-7", "usage --days 30", "plan", "failed", "pause tenant-7"} {
		report(command, 5, func() { run(command, in) })
	}
	get := func(path string) {
		if _, err := call[struct{}](http.MethodGet, in.url+path, ""); err != nil {
			b.Error(err)
		}
	}
	post := func() {
		if _, err := call[struct{}](http.MethodPost, in.url+"/api/requests", `{"indexer": "tenant-8", "id": "a"}`); err != nil {
			b.Error(err)
		}
	}
	report("POST a request", 15, post)
	report("GET a receipt", 15, func() { get("/api/indexers/tenant-8/requests/a") })
	report("50 POSTs at once", 3, func() { together(slices.Repeat([]func(){post}, 50)...) })
	cold := r.startInstance()
	r.measure(b, "status on a new instance", 3, func() traffic { run("status", cold); return r.traffic() }, func() {
		cold.host.Stop()
		cold = r.startInstance()
	})
	report("dashboard's data", 5, func() {
		together(func() { get("/api/status?waiting=5") }, func() { get("/api/services") }, func() { get("/api/timeline") })
	})
	fmt.Printf("  %-24s %8.0f MB\n", "handler's peak memory", max(in.peakMegabytes(), timer.peakMegabytes()))
}

func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
	}
	group.Wait()
}

// traffic counts storage round trips and search calls.
type traffic struct{ trips, calls int64 }

func (r *rig) traffic() traffic { return traffic{r.storageLine.requests.Load(), r.searchCalls.Load()} }

// measure prints an action's median time, its storage round trips and search
// calls, and the ratio to a bare SDK loop of as many single reads.
func (r *rig) measure(b *testing.B, name string, repeats int, do func() traffic, between func()) {
	var trips, calls int64
	took := median(repeats, func() {
		before := r.traffic()
		after := do()
		trips, calls = trips+after.trips-before.trips, calls+after.calls-before.calls
	}, between)
	read := median(20, func() {
		_, err := r.tables.Get(b.Context(), ledger.Partition{Table: ledger.StateTable, Key: "local"}, "service")
		must(b, err)
	}, nil)
	each := float64(trips) / float64(repeats)
	fmt.Printf("  %-24s %8.1f ms %5.1f round trips %4.1f search calls %6.1f times the bare loop\n",
		name, took.Seconds()*1000, each, float64(calls)/float64(repeats), took.Seconds()/(each*read.Seconds()))
}

func median(repeats int, do, between func()) time.Duration {
	times := make([]time.Duration, repeats)
	for i := range times {
		began := time.Now()
		do()
		if times[i] = time.Since(began); between != nil {
			between()
		}
	}
	slices.Sort(times)
	return times[repeats/2]
}

// awaitRecorded waits until the log has told of so many requests.
func (r *rig) awaitRecorded(requests int) {
	for told := 0; told < requests; {
		before := told
		await(r, "more requests are recorded", func() bool {
			told = int(r.instances[0].recorded.Load())
			return told > before
		})
	}
}

// peakMegabytes is the handler's greatest resident size, on Linux.
func (in *instance) peakMegabytes() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", in.logged("handler_started")[0].Pid))
	var kilobytes float64
	if found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); found != nil {
		kilobytes, _ = strconv.ParseFloat(string(found[1]), 64)
	}
	return kilobytes / 1024
}

// BenchmarkHandlerReady times the process from its start until it listens.
func BenchmarkHandlerReady(b *testing.B) {
	path := binary()
	for b.Loop() {
		handler := exec.Command(path, "serve")
		handler.Env = []string{
			"SEARCH_ENDPOINT=http://127.0.0.1:1", "SEARCH_API_KEY=" + searchKey, "AzureWebJobsStorage=UseDevelopmentStorage=true",
			"ServiceBus=" + broker.ConnectionString("127.0.0.1:1"), "INDEXPACER_QUEUE=" + queueName, "FUNCTIONS_CUSTOMHANDLER_PORT=" + freePort(b),
		}
		log, err := handler.StdoutPipe()
		must(b, err)
		must(b, handler.Start())
		line, _ := bufio.NewReader(log).ReadString('\n')
		_ = handler.Process.Kill()
		if _ = handler.Wait(); !strings.Contains(line, "listening") {
			b.Fatalf("the handler said %q", line)
		}
	}
}

func freePort(tb testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
