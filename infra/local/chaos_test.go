package local_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/standin"
)

var fullChaos = flag.Bool("chaos", false, "run TestChaos at full size: 20,000 messages and 100 kills")

const chaosLookback = 300 * time.Millisecond

// chaos is a rig under faults, and what it has been sent.
type chaos struct {
	*rig
	random   *rand.Rand
	indexers int
	// each is how many requests a round sends.
	each     int
	requests []sent
	// spotChecks counts the receipts seen to be truly served in mid-run.
	spotChecks   int
	active, dead *azservicebus.Receiver
}

// TestChaos sends requests while handlers are killed and storage and the broker
// are cut off. The seed fixes the faults but not the timing, so no two runs are alike.
func TestChaos(t *testing.T) {
	messages, kills, indexers, maxDeliveries := 600, 12, 20, 2
	if *fullChaos {
		messages, kills, indexers, maxDeliveries = 20_000, 100, 200, 10
	}
	began := time.Now()
	c := &chaos{random: rand.New(rand.NewPCG(1, 2)), indexers: indexers, each: messages / kills}
	c.rig = newRig(t, setup{
		instances: 3, indexers: indexers, tick: 500 * time.Millisecond, lookback: chaosLookback, runsAtOnce: 50, maxDeliveries: maxDeliveries,
		search: standin.Config{Slots: 50, Overhead: 200 * time.Millisecond},
	})
	c.openPeekers()
	for i := 0; i < indexers; i += 10 {
		c.search.Fail(tenant(i), standin.Fault{Runs: 1})
	}
	rounds := func(n int) {
		for range n {
			c.round()
		}
	}
	outage := kills / 6
	calm := (kills - 2*outage) / 4

	rounds(calm)
	c.storageLine.cut()
	rounds(outage)
	await(t, "the outage dead-letters requests", func() bool { return c.holds(c.dead) > 0 })
	deadLettered := c.holds(c.dead)
	c.storageLine.mend()
	rounds(calm)
	c.brokerLine.cut()
	rounds(outage)
	c.brokerLine.mend()
	rounds(kills - 2*outage - 2*calm)
	faulted := time.Since(began)

	await(t, "the queue and its dead letters are empty", func() bool {
		c.awaitTicks(1)
		return c.holds(c.active)+c.holds(c.dead) == 0
	})
	c.settle()
	settled := time.Since(began)
	c.checkServed(c.requests, chaosLookback)

	cutShort := slices.DeleteFunc(c.logged("trouble"), func(e event) bool {
		return e.Message != "dispatch did not finish" && e.Message != "sample did not finish"
	})
	t.Logf("%d messages; %d kills, which cut %d invocations short; at least %d messages dead-lettered; %d runs; %d receipts checked in mid-run",
		len(c.requests), kills, len(cutShort), deadLettered, len(c.search.Record().Runs), c.spotChecks)
	t.Logf("faults ended after %v, all had settled after %v, and all receipts were read after %v",
		faulted.Round(time.Second), settled.Round(time.Second), time.Since(began).Round(time.Second))
}

// round sends some requests and kills a handler while they are in its hands.
func (c *chaos) round() {
	names := make([]string, c.each)
	for i := range names {
		names[i] = tenant(c.random.IntN(c.indexers))
	}
	for part := range slices.Chunk(names, c.each/5) {
		c.requests = append(c.requests, c.request(10*time.Millisecond, part...)...)
		time.Sleep(time.Duration(c.random.IntN(150)) * time.Millisecond)
	}

	victim := c.instances[c.random.IntN(len(c.instances))]
	lives := victim.logged("handler_started")
	process, err := os.FindProcess(lives[len(lives)-1].Pid)
	must(c, err)
	must(c, process.Kill())
	await(c, "the handler is back", func() bool { return len(victim.logged("handler_started")) > len(lives) })
	c.spotCheck(victim)
}

// spotCheck catches a receipt that says "served" too soon, which the end would hide.
func (c *chaos) spotCheck(in *instance) {
	for range 10 {
		request := c.requests[c.random.IntN(len(c.requests))]
		receipt, err := in.receipt(request)
		if err != nil {
			return // not recorded yet, or storage is cut off
		}
		if receipt.State == report.Served {
			must(c, trulyServed(c.search.Record(), request, receipt, chaosLookback))
			c.spotChecks++
		}
	}
}

func (c *chaos) openPeekers() {
	client, err := c.direct.Client()
	must(c, err)
	c.Cleanup(func() { _ = client.Close(context.Background()) })
	c.active, err = client.NewReceiverForQueue(queueName, nil)
	must(c, err)
	c.dead, err = client.NewReceiverForQueue(queueName, &azservicebus.ReceiverOptions{SubQueue: azservicebus.SubQueueDeadLetter})
	must(c, err)
}

// holds counts the requests in a queue, locked or not.
func (c *chaos) holds(queue *azservicebus.Receiver) int {
	messages, err := queue.PeekMessages(c.Context(), 2*len(c.requests), &azservicebus.PeekMessagesOptions{FromSequenceNumber: new(int64(0))})
	must(c, err)
	return len(slices.DeleteFunc(messages, func(m *azservicebus.ReceivedMessage) bool { return string(m.Body) == request.WakeBody }))
}
