package pacer_test

import (
	"errors"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestStorageLevelsOffAndKeepsWhatWaits(t *testing.T) {
	indexers := names(20)
	r := newRig(t, standin.Config{Overhead: time.Second}, 0, append(indexers, "disabled")...)
	r.tick = 10 * time.Minute
	r.model.SetDisabled("disabled", true)
	waiting, served := r.change("disabled", time.Second), r.change(indexers[0], time.Second)

	size := map[int]int{}
	for days := 1; days <= 90; days++ {
		r.dispatch(r.message("{bad"), r.message("typo-"+r.now.Format("0102")))
		for hour := range 24 {
			r.change(indexers[(days+hour)%len(indexers)], 5*time.Second)
			r.wait(time.Hour)
		}
		if days%15 != 0 {
			continue
		}
		for _, in := range partitions {
			size[days] += len(r.rows(in))
		}
	}
	t.Logf("rows by day: %v", size)
	if size[30] < size[15]*3/2 || size[90] > size[45]*101/100 {
		t.Errorf("storage should grow and then level off: %v", size)
	}
	if _, err := r.Receipt(t.Context(), served.indexer, served.id); !errors.Is(err, report.ErrNotFound) {
		t.Errorf("a served request's receipt is still there after 90 days: %v", err)
	}
	r.equal(report.Waiting, r.receipt(waiting).State)
}
