package plan

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func BenchmarkPass(b *testing.B) {
	for _, waiting := range []int{300, 3000, 30_000} {
		world, random := newBench(), rand.New(rand.NewPCG(1, 0))
		world.live(1, steady(2))
		for i := range waiting * 3 {
			world.ask(fmt.Sprintf("u%05d", i%waiting), 1+random.IntN(20), time.Duration(random.IntN(3600))*time.Second)
		}
		ample := *world.snapshot()
		short := ample
		short.Memory.Market.Price = 3000
		for _, pass := range []struct {
			name string
			run  func()
		}{
			{"decide-ample", func() { Decide(&ample, world.now) }},
			{"decide-short", func() { Decide(&short, world.now) }},
			{"reforecast", func() { Reforecast(&short, world.now) }},
			{"explain", func() { Explain(&short, world.now) }},
		} {
			b.Run(fmt.Sprint(pass.name, "/", waiting), func(b *testing.B) {
				for b.Loop() {
					pass.run()
				}
			})
		}
	}
}
