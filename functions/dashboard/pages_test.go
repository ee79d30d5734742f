package dashboard_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// views holds the title of each.
var views = map[string]string{
	"": "Today", "indexers": "Indexers", "indexers/failed": "failed", "failures": "Failures", "history": "History", "advice": "Advice",
}

func TestTodayShowsTheBudgetAndWhatRunsWaitsAndFailed(t *testing.T) {
	s := ordinaryDay(t)
	b := open(t, s.url)
	b.see("h1", "17h 5", "of today's budget is left")
	b.see(".heading", "resets in 11h 27m, at 00:00 UTC")
	b.see(".tiles", "25% of 24h")
	b.see(inCard("Running"), "running")
	b.see(inCard("Waiting"), "waiting", "Look-back", "could miss the latest change", "in 3")
	b.see(inCard("Top consumers"), "idle", "4m 20s")
	b.see(inCard("Failed requests"), "The data source refused the credentials")
	b.see(".legend", "Used", "Reserved", "Forecast", "Budget, 24h")
	b.gone("#service")

	b.do(chromedp.Focus(".plot"))
	b.keys(kb.Home)
	b.see(".reading", "At 12:01 UTC: 6h used")
	b.keys(kb.End)
	b.see(".reading", "At 00:00 UTC", "forecast")

	// The page's own timer brings the news, and leaves the focus alone.
	s.Tick(5)
	b.see(inCard("Waiting"), "Nothing is waiting")
	b.until(`document.activeElement.matches('.plot')`)
}

func TestAnIndexersPageLeadsWithTheExplanationAndActs(t *testing.T) {
	s := ordinaryDay(t)
	b := open(t, s.url)
	b.press("failed")
	b.see(".heading + .story", "the quota is not the cause", "refused the credentials")
	b.see(inCard("Latest runs"), "Failed", "refused the credentials")
	b.press("Pause")
	b.see("#banners", "Paused: failed")
	b.press("Retry")
	b.see("#toast", "Put 1 request back in line")
	b.see(".story", "an operator has paused it")
	b.press("Expedite")
	b.see("#toast", "first in line")

	b.press("Cancel requests")
	b.press("Go back")
	b.gone("dialog[open]")
	if explanation, err := s.Engine[0].Explain(t.Context(), "failed"); err != nil || explanation.Requests != 1 {
		t.Errorf("going back left %d requests (%v)", explanation.Requests, err)
	}
	b.press("Cancel requests")
	b.see("dialog", "1 request for failed will fail")
	b.press("Cancel requests")
	b.see(".story", "cancelled")
	b.press("Resume")
	b.gone(".banner")
	b.until(`document.activeElement.textContent === 'Pause'`)
	b.visit("history", "History")
	b.see(inCard("Operators' actions"), "Pause", "Retry", "Expedite", "Cancel", "Resume", "dashboard")
}

func TestEachKeyIsAskedForWhenNeededAndKeptForTheTab(t *testing.T) {
	s := ordinaryDay(t)
	s.locked.Store(true)
	b := open(t, s.url+"#/failures")
	b.see("h1", "Enter the key")
	b.gone("[role=alert]")
	b.fill("api-key", "wrong")
	b.see("[role=alert]", "That key was refused")
	b.fill("api-key", " "+apiKey+" ")
	b.see("main", "refused the credentials")
	b.do(chromedp.Reload())
	b.see("main", "refused the credentials")

	b.press("Retry all")
	b.fill("control-key", "wrong")
	b.see("dialog [role=alert]", "That key was refused")
	b.fill("control-key", controlKey)
	b.see("main", "No request has failed")
	b.until(`sessionStorage.length === 2 && localStorage.length === 0 && document.cookie === ''`)

	b.press("Forget keys")
	b.see("h1", "Enter the key")
	b.until(`sessionStorage.length === 0`)
}

func TestStaleDataIsCalledStale(t *testing.T) {
	s := ordinaryDay(t)
	b := open(t, s.url)
	b.see("h1", "budget is left")
	b.see(".pulse", "Live")

	s.down.Store(true)
	b.refresh()
	b.see("#banners", "This data is stale", "12:33 UTC", "502")
	b.see(".pulse", "Stale")
	b.see("h1", "budget is left")
	s.down.Store(false)
	b.refresh()
	b.gone(".banner")

	s.Skip(20 * time.Minute)
	b.refresh()
	b.see("#banners", "The budget figures are stale", "12:33 UTC")
	b.see(".pulse", "Stale")
	b.see("h1", "not known")
	s.Tick(1)
	b.refresh()
	b.gone(".banner")
}

func TestATabLeftAloneRefreshesSeldom(t *testing.T) {
	b := open(t, newSite(t).url)
	b.see("h1", "Waiting")
	evaluate[bool](b, `{
		const [now, wait] = [Date.now, setTimeout];
		Date.now = () => now() + 6 * 60_000;
		window.setTimeout = (action, pause) => wait(action, window.latestPause = pause);
	} true`)
	b.refresh()
	b.until(`window.latestPause === 60_000`)
	b.keys("x")
	b.until(`window.latestPause === 5000`)
}

func TestOutsideTextStaysText(t *testing.T) {
	const markup = `<img src=x id=planted><b>bold</b>`
	s := newSite(t)
	s.Search.Add("items", "failed")
	s.Search.FailItems("items", search.ItemError{Key: markup, Message: markup})
	s.change(time.Minute, "items")
	s.breakDown("failed", markup)
	must(t, s.Engine.Dispatch(t.Context(), []request.Message{{ID: markup, Body: []byte("{")}}))

	b := open(t, s.url)
	for view, title := range map[string]string{"": "Today", "failures": "Failures", "indexers/failed": "failed", "indexers/items": "items"} {
		b.visit(view, title)
		b.until(`document.querySelector('main').textContent.includes(%q) && !document.getElementById('planted')`, markup)
	}
	b.until(`performance.getEntriesByType('resource').every((r) => r.name.startsWith(location.origin))`)
}

func TestSearchSortAndFilterAmongThousands(t *testing.T) {
	b := open(t, crowd(t, 3000, 0).url)
	b.press("Look-back 3,000")
	b.see("#found", "50 of 3,000")
	b.visit("", "Today")
	b.keys("/")
	b.fill("search", " TENANT 299")
	b.see("#found", "13 indexers")
	b.firstRows("tenant-299", "tenant-1299")
	b.do(chromedp.Click("thead .sort"), chromedp.Click("thead .sort"))
	b.firstRows("tenant-2999", "tenant-2998")
	b.press("Running")
	b.see("main", "No indexer matches")

	b.visit("indexers?sort=name", "Indexers")
	b.see("#found", "50 of 3,000")
	b.until(`document.getElementById('search').value === ''`)
	b.press("Show more")
	b.until(`document.querySelectorAll('tbody tr').length === 100`)
}

func TestTheFirstViewAsksOnceForLittle(t *testing.T) {
	b := open(t, crowd(t, 3000, 0).url)
	b.see(inCard("Waiting"), "All 3,000")
	// The page's own timer may have asked for the status again.
	const calls = `performance.getEntriesByType('resource').filter((r, i) => i < 3 || !r.name.includes('status'))`
	if got := evaluate[string](b, calls+`.map((r) => new URL(r.name).pathname).sort().join()`); got != "/api/services,/api/status,/api/timeline" {
		t.Errorf("it asked for %s", got)
	}
	if size := evaluate[int](b, calls+`.reduce((sum, r) => sum + r.decodedBodySize, 0)`); size > 10_000 {
		t.Errorf("the answers hold %d bytes", size)
	}
}

func TestAPastDayCanBeOpened(t *testing.T) {
	s := ordinaryDay(t)
	s.Skip(11*time.Hour + 20*time.Minute)
	s.Tick(15)
	b := open(t, s.url)
	b.press("Mar 1: 7h")
	b.see(inCard("Mar 1"), "At 23:59 UTC: 7h")
	b.see(inCard("Totals"), "29%")
}

func TestAdviceShowsFindingsWithEvidence(t *testing.T) {
	b := open(t, ordinaryDay(t).url+"#/advice")
	b.see(".view", "of 4 indexers", "refused the credentials", "Microsoft's guidance")
}

func TestTheSwitcherKeepsToTheChosenService(t *testing.T) {
	noon := func() time.Time { return time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC) }
	other := pacer.New(pacer.Config{
		Service: "fabrikam", Store: ledger.NewMemory(), Search: standin.New(standin.Config{NoQuota: true}, noon),
		Defaults: plan.Defaults{RunsAtOnce: 1}, Tick: time.Minute,
	})
	must(t, pacer.Fleet{other}.Sample(t.Context()))
	s := newSite(t, other)
	s.Tick(1)
	b := open(t, s.url)
	b.see("h1", "24h of today's budget")
	b.do(chromedp.Focus("#service"))
	b.keys(kb.ArrowDown)
	b.see(".heading", "no daily quota")
	b.press("Pause all")
	b.see("dialog", "fabrikam")
	b.press("Pause all")
	b.press("Indexers")
	b.see("h1", "Indexers")
	b.see("#banners", "Paused: all indexers")
	if status, err := s.Engine[0].Status(t.Context()); err != nil || len(status.Pauses) > 0 {
		t.Errorf("the first service has the pauses %v (%v)", status.Pauses, err)
	}

	b.do(chromedp.Navigate(s.url + "#/?service=absent"))
	b.see("#banners", "could not be loaded", "absent")
	b.until(`document.getElementById('service').value === 'absent'`)
	evaluate[bool](b, `history.back(), true`)
	b.see("h1", "Indexers")
	b.until(`document.getElementById('service').value === 'fabrikam'`)
}

func TestEveryViewDrawsBeforeTheFirstSample(t *testing.T) {
	b := open(t, newSite(t).url)
	b.see("h1", "Waiting for the first reading")
	for view, title := range views {
		b.visit(view, title)
		b.until(`!/NaN|undefined|null|Infinity/.test(document.body.innerText) && !document.querySelector('.banner')`)
	}
}

func TestEveryViewFitsAPhone(t *testing.T) {
	s := ordinaryDay(t)
	s.change(time.Minute, "a-name-that-goes-on-and-on_0123456789012345678901234567890123456789012345678901234567890123456789")
	b := open(t, s.url)
	b.do(chromedp.EmulateViewport(340, 700))
	for view, title := range views {
		b.visit(view, title)
		if width := evaluate[int](b, `document.documentElement.scrollWidth`); width > 340 {
			t.Errorf("%s is %d pixels wide", title, width)
		}
	}
}

func TestTheThemeFollowsTheSystemUntilOneIsChosen(t *testing.T) {
	const isDark = `(parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128)`
	b := open(t, newSite(t).url)
	b.prefer("light")
	b.until("!" + isDark)
	b.prefer("dark")
	b.until(isDark)
	b.see("h1", "Waiting")
	b.do(chromedp.Click("#theme"), chromedp.Reload())
	b.until("!" + isDark)
}

func TestAMistypedIndexerIsNotShownAsIdle(t *testing.T) {
	b := open(t, ordinaryDay(t).url+"#/indexers/faild")
	b.see(".story", "has no indexer named faild")
	if text := evaluate[string](b, `document.querySelector('main').innerText`); strings.Contains(text, "Idle") || strings.Contains(text, "Pause") {
		t.Errorf("the page reads %q", text)
	}
}

func TestAStartOnALaterDayHasItsDate(t *testing.T) {
	s := newSite(t)
	s.Search.Add("a")
	s.Search.Spend(24 * time.Hour)
	s.change(time.Minute, "a")
	s.Tick(2)
	b := open(t, s.url)
	b.see(inCard("Waiting"), "Mar 2, 00:0")
	b.visit("indexers/a", "a")
	b.see(".tiles", "Mar 2, 00:0")
}
