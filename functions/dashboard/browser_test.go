package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 40 * time.Second

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func findChromium(tb testing.TB) string {
	tb.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		tb.Fatal("Chromium is not on PATH, and CI must test the dashboard")
	}
	tb.Skip("Chromium is not on PATH, so the dashboard is not tested in a browser")
	return ""
}

// browser is a tab of a new Chromium. Its test fails on any exception, and on
// anything that the content security policy had to block.
type browser struct {
	tb  testing.TB
	ctx context.Context //nolint:containedctx // chromedp's handle on the tab
}

func open(tb testing.TB, url string) *browser {
	tb.Helper()
	// Chromium is killed, so it leaves its temporary files. The path of its socket
	// among them must be short, and tb.TempDir's holds the test's name.
	temp, err := os.MkdirTemp("", "chromium") //nolint:usetesting // see above
	must(tb, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(tb)), chromedp.Env("TMPDIR="+temp), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(tb.Context()), options...)
	ctx, stop := chromedp.NewContext(allocator)
	var watching sync.WaitGroup
	tb.Cleanup(func() {
		stop()
		stopAllocator()
		watching.Wait()
		_ = os.RemoveAll(temp)
	})
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// The page is meant to meet refusals and outages.
			if message.Source != "network" && (message.Type == chromedp.ConsoleException || message.Type == "error") {
				tb.Errorf("console: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	b := &browser{tb, ctx}
	must(tb, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url)))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.tb, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *browser, script string) T {
	b.tb.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.tb, err)
	return value
}

// until waits for a JavaScript condition to hold. It begins with the next frame,
// by which a dialog that was closed has said so.
func (b *browser) until(format string, args ...any) {
	b.tb.Helper()
	condition := fmt.Sprintf(format, args...)
	const script = `new Promise((resolve) => {
		const deadline = Date.now() + %d;
		requestAnimationFrame(function check() { (%s) ? resolve(true) : Date.now() > deadline ? resolve(false) : requestAnimationFrame(check); });
	})`
	if !evaluate[bool](b, fmt.Sprintf(script, patience.Milliseconds(), condition)) {
		b.tb.Fatalf("never true: %s\nThe page says:\n%s", condition, evaluate[string](b, "document.body.innerText"))
	}
}

// see waits until an element shows all of the texts.
func (b *browser) see(selector string, texts ...string) {
	b.tb.Helper()
	for _, text := range texts {
		b.until(`document.querySelector(%q)?.innerText.replaceAll('\u00a0', ' ').includes(%q)`, selector, text)
	}
}

func (b *browser) gone(selector string) {
	b.tb.Helper()
	b.until(`!document.querySelector(%q)`, selector)
}

// press gives the focus to the button or link whose text begins so, and presses Enter.
func (b *browser) press(text string) {
	b.tb.Helper()
	b.until(`(() => {
		const controls = (document.querySelector('dialog[open]') ?? document).querySelectorAll('button, a, summary');
		const control = [...controls].find((c) => c.textContent.startsWith(%q));
		control?.focus();
		return control;
	})()`, text)
	b.keys("\r")
}

func (b *browser) keys(keys string) {
	b.tb.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// fill waits for a field to have the focus, types in it and presses Enter.
func (b *browser) fill(id, text string) {
	b.tb.Helper()
	b.until(`document.activeElement.id === %q`, id)
	b.keys(text + "\r")
}

// visit goes to a view, and waits for its data.
func (b *browser) visit(view, title string) {
	b.tb.Helper()
	evaluate[string](b, fmt.Sprintf(`location.hash = %q`, "#/"+view))
	b.until(`document.querySelector('.view')?.dataset.key === %q`, title)
}

// refresh spares a test the wait for the page's own timer.
func (b *browser) refresh() {
	b.tb.Helper()
	evaluate[bool](b, `dispatchEvent(new Event('reload'))`)
}

func (b *browser) prefer(colorScheme string) {
	b.tb.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: colorScheme}},
	})
	must(b.tb, err)
}

func inCard(title string) string { return fmt.Sprintf(`section[aria-label=%q]`, title) }

// firstRows waits until the table begins with these indexers.
func (b *browser) firstRows(names ...string) {
	b.tb.Helper()
	b.until(`[...document.querySelectorAll('tbody .name')].slice(0, %d).map((a) => a.textContent).join() === %q`, len(names), strings.Join(names, ","))
}
