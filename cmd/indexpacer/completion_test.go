package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheShellCompletesCommandsFlagsAndNames(t *testing.T) {
	_, sh := startApp(t, "tenant-1")
	sh.run(0, "enqueue", "tenant-1")
	sh.run(0, "completion", "bash").prints("-C indexpacer")
	env := sh.env
	for _, c := range []struct{ line, point, want string }{
		{line: "indexpacer exped", want: "expedite"},
		{line: "indexpacer policy ", want: "check apply show"},
		{line: "indexpacer usage --pr", want: "--price"},
		{line: "indexpacer usage --by ", want: "tenant indexer day"},
		{line: "indexpacer completion z", want: "zsh"},
		{line: "indexpacer forget --yes ten", want: "tenant-1"},
		{line: "indexpacer enqueue ten", want: "tenant-1"},
		{line: "indexpacer hist --json", point: "15", want: "history"},
		{line: "indexpacer explain --service=other ten"},
		{line: "indexpacer explain --service contoso ten", want: "tenant-1"},
		// The shell offers files.
		{line: "indexpacer enqueue -f "},
		{line: "indexpacer policy apply "},
	} {
		sh.env = append([]string{"COMP_LINE=" + c.line, "COMP_POINT=" + c.point}, env...)
		if got := sh.run(0, "indexpacer"); strings.Join(strings.Fields(got.stdout), " ") != c.want || got.stderr != "" {
			t.Errorf("%q completes to %q, remarking %q; want %q", c.line, got.stdout, got.stderr, c.want)
		}
	}
}

// Bash and zsh complete only on a terminal, so for them this shows that the script loads.
func TestTheScriptsWorkInTheShellsThatAreInstalled(t *testing.T) {
	t.Parallel()
	self, _ := os.Executable()
	bin := t.TempDir()
	if err := os.Symlink(self, filepath.Join(bin, "indexpacer")); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct{ shell, script, want string }{
		{"bash", `eval "$(indexpacer completion bash)"; complete -p indexpacer`, "-o default -C"},
		{"zsh", `eval "$(indexpacer completion zsh)"; print $_comps[indexpacer]`, "-C indexpacer"},
		{"fish", `indexpacer completion fish | source; complete -C "indexpacer policy "`, "apply check show"},
		{"pwsh", `indexpacer completion powershell | Out-String | Invoke-Expression
			(TabExpansion2 "cd; indexpacer policy " 22).CompletionMatches.CompletionText; indexpacer version`, "check apply show indexpacer"},
	} {
		t.Run(c.shell, func(t *testing.T) {
			if _, err := exec.LookPath(c.shell); err != nil {
				t.Skip(err)
			}
			cmd := exec.CommandContext(t.Context(), c.shell, "-c", c.script)
			cmd.Dir = t.TempDir()
			cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			out, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), c.want) {
				t.Errorf("%v, and no %q in:\n%s", err, c.want, out)
			}
		})
	}
}
